"""JSON that survives any locale and any log."""

from __future__ import annotations

import json

from dynlint.report.text import LOG_COMMANDS


def dump(value: object) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=True)
    for command in LOG_COMMANDS:  # These can only be inside strings, where an escape is the same.
        text = text.replace(command, f"{command[:-1]}\\u005b")
    return f"{text}\n"
