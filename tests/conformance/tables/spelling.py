"""Write releases and lists of names as the tables do."""

from __future__ import annotations

import itertools
import json
import textwrap
from collections.abc import Collection, Iterable, Sequence


def spell_releases(minors: Collection[int], recorded: Sequence[int]) -> str:
    """Such as "<=2.5, 2.8-2.10". A run that reaches an end of the recordings stays open."""
    parts = []
    for is_in, group in itertools.groupby(recorded, lambda minor: minor in minors):
        run = list(group)
        if not is_in:
            continue
        if len(run) == len(recorded):
            return "all"
        if run[0] == recorded[0]:
            parts.append(f"<=2.{run[-1]}")
        elif run[-1] == recorded[-1]:
            parts.append(f">=2.{run[0]}")
        else:
            parts.append("-".join(f"2.{end}" for end in sorted({run[0], run[-1]})))
    return ", ".join(parts) or "none"


def spell_names(key: str, names: Iterable[str]) -> str:
    text = " ".join(sorted(names))
    if len(line := f"{key} = {json.dumps(text)}") <= 100:
        return line
    wrapped = textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)
    return f'{key} = """\n{wrapped}\n"""'
