"""Adds dynlint to the text of a pre-commit configuration, keeping every line that it has."""

from __future__ import annotations

import re
import textwrap

HOOK_FLAGS = "--force-exclude --follow-calls --show-all"

_ENTRY = """\
- repo: local
  hooks:
    - id: dynlint
      name: dynlint
      entry: {command} check {flags}
      language: system
      types_or: [python, jupyter]
      require_serial: true
"""
# The key, then every line up to the next key or document.
_REPOS = re.compile(r"(?m)^repos:[ \t]*(?:#.*)?\r?$((?:\n(?:[ \t#].*|-\s.*|\r?$))*)")


def hook_entry(command: str) -> str:
    return _ENTRY.format(command=command, flags=HOOK_FLAGS)


def has_hook(text: str) -> bool:
    return re.search(r"""(?m)^[^#\n]*\bid["']?:\s*["']?dynlint\b""", text) is not None


def with_hook(text: str, command: str) -> str | None:
    """None if the list of repositories is not written with a dash for each."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    if not re.search(r"(?m)^[ \t]*[^#\s]", text):
        text += line_end * (text[-1:] not in ("", "\n")) + f"repos:{line_end}"
    mark = "\ufeff" * text.startswith("\ufeff")
    text = text.removeprefix(mark)
    block = _REPOS.search(text)
    if block is None:
        return None
    lines = list(re.finditer(r"(?m)^([ \t]*)([^#\s]).*", block[1]))
    if lines and lines[0][2] != "-":
        return None
    entry = textwrap.indent(hook_entry(command), lines[0][1] if lines else "  ")
    last = block.start(1) + (lines[-1].end() if lines else 0)
    before, after = text[:last].removesuffix("\r") + line_end, text[last + 1 :]
    return mark + before + entry.replace("\n", line_end) + after
