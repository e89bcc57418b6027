"""Standard input, output and error, whatever their encoding and whoever has closed them."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from dynlint.core.errors import UsageError

_NARROWEST = 40


def write(stream: TextIO | None, content: str | bytes) -> None:
    """Text is escaped where the stream's encoding lacks a character; bytes go as they are."""
    if stream is None or not content:
        return
    if isinstance(content, str):
        content = content.encode(stream.encoding or "utf-8", "backslashreplace")
    try:
        stream.flush()
        rest = memoryview(content)
        while rest:  # An unbuffered stream may take only a part.
            rest = rest[stream.buffer.write(rest) or 0 :]
        stream.buffer.flush()
    except OSError as error:
        # Python flushes again at exit, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError) and stream is not sys.stderr:
            raise UsageError(f"cannot write the output: {error.strerror}") from None


def say(message: str) -> None:
    """One line on standard error. The message may hold a user's text."""
    from dynlint.report.text import printable
    from dynlint.report.wrapping import wrap

    rows = wrap(printable(message), columns(sys.stderr), "dynlint: ", "  ")
    write(sys.stderr, "".join(f"{row}\n" for row in rows))


def read_stdin(limit: int) -> bytes:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return sys.stdin.buffer.read(limit)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def columns(stream: TextIO | None) -> int:
    """The width to wrap prose at. It is 0 for a pipe or a file, unless `COLUMNS` is set."""
    given = os.environ.get("COLUMNS", "")
    if given.isdecimal() and len(given) < 5:
        return int(given) and max(int(given), _NARROWEST)
    if stream is None or not stream.isatty():
        return 0
    width = os.get_terminal_size(stream.fileno()).columns
    return width and max(width, _NARROWEST)


def wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "0") not in ("", "0") or is_terminal(stream)
