"""Splits a command into words as a POSIX shell would, and refuses all that a shell would compute.

`shlex` can't be used, as it doesn't tell a quoted `$` or `|` from a bare one.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from dynlint.core.errors import UsageError

MAX_LENGTH = 100_000
_PIECE = re.compile(
    r"""
      (?P<joined>\\[ \t]*\n)
    | (?P<space>[ \t]+)
    | (?P<and>&&\s*)
    | (?P<newline>\n)
    | \\(?P<escaped>.)
    | '(?P<single>[^']*)'
    | "(?P<double>(?:\\.|[^"\\])*)"
    | (?P<syntax>\$[({]|\$\w+|\$['"@*#?$!]|\|\||>>|[`|&;<>()])
    | (?P<bare>[^'"\\])
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r"""\\([$`"\\\n])|(\$[({@*#?$!]|\$\w+|`)""")
_QUOTED = "\0"


class Word(NamedTuple):
    text: str
    is_assignment: bool


def split(command: str) -> list[list[Word]]:
    """The words of each part between `&&`. Raises UsageError."""
    if len(command) > MAX_LENGTH or _QUOTED in command:
        raise UsageError(f"it has a null character, or over {MAX_LENGTH:,} characters")
    command = command.replace("\r\n", "\n").strip() + " "
    parts: list[list[Word]] = [[]]
    text = bare = ""
    at, has_ended = 0, False
    while at < len(command):
        if not (piece := _PIECE.match(command, at)):
            raise UsageError(f"a {command[at]} quote isn't closed")
        at, kind = piece.end(), piece.lastgroup or ""
        if kind == "syntax":
            raise _unsupported(piece[0])
        if piece[0] == "#" and not bare:
            at = command.find("\n", at) % (len(command) + 1)
        elif kind in ("space", "and", "newline"):
            parts[-1] += [_word(text, bare)] if bare else []
            text = bare = ""
            has_ended |= kind == "newline" and bool(parts[-1])
            parts += [[]] if kind == "and" else []
        elif kind != "joined" and (at < len(command) or kind != "escaped"):
            if has_ended:
                raise UsageError("it has a second line; end the line before it with \\")
            text += (
                _IN_DOUBLE_QUOTES.sub(_unescaped, piece[kind]) if kind == "double" else piece[kind]
            )
            bare += piece[0] if kind == "bare" else _QUOTED
    if bare:
        parts[-1].append(_word(text, bare))
    return parts


def _word(text: str, bare: str) -> Word:
    """`bare` is the word with a mark in place of each quoted piece."""
    if braces := re.search(r"\{[^{}]*(,|\.\.)[^{}]*\}", bare[:1000]):
        raise _unsupported(braces[0].replace(_QUOTED, "…"))
    # A pattern that matches no file is passed on as it is, and no file is named `key=...`.
    if "*" in bare and "=" not in bare:
        raise _unsupported("*")
    name = re.match(r"[A-Za-z_]\w*=", bare, re.ASCII)
    start = name.end() if name else 0
    if re.match("~(/|$)", bare[start:]):
        text = text[:start] + os.path.expanduser("~") + text[start + 1 :]
    return Word(text, bool(name))


def _unescaped(found: re.Match[str]) -> str:
    if found[2]:
        raise _unsupported(found[2])
    return found[1].strip("\n")


def _unsupported(sign: str) -> UsageError:
    return UsageError(
        f"`{sign}` is shell syntax, and no shell is run; leave it out, write out its value, "
        "or put it in single quotes if the program is to get it as text"
    )
