"""Standard input, output and error, whatever their encoding and whoever has closed them."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from dynlint.core.errors import UsageError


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

    write(sys.stderr, f"dynlint: {printable(message)}\n")


def read_stdin(limit: int) -> bytes:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return sys.stdin.buffer.read(limit)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "0") not in ("", "0") or is_terminal(stream)
