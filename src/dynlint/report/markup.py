"""Untrusted text in Markdown and in the HTML that Markdown may hold."""

from __future__ import annotations

import re

from dynlint.report.text import printable

# Beside Markdown's own marks: GitHub's maths, mentions, references, emoji and bare links.
_SPECIAL = re.compile(r"[&<>\\`*\[\]|~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=[^\s\d])|(?<=www)\.")
QUOTED = re.compile(r"`([^`]+)`")


def escape(text: str) -> str:
    """Character references mean the same in prose, in a table and inside HTML."""
    return _SPECIAL.sub(lambda mark: f"&#{ord(mark[0])};", printable(text))


def code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def prose(text: str) -> str:
    """A message, with the parts that it quotes in backticks set as code."""
    parts = QUOTED.split(text)
    return "".join(code(part) if index % 2 else escape(part) for index, part in enumerate(parts))
