"""Changes as a patch that `git apply` and `patch -p1` take."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from dynlint.fix.change import Change
from dynlint.project.root import path_from

# Git ends a line at LF alone, whatever Python makes of CR.
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(rb'[^!-~]|["\\]')


def unified_diff(changes: Mapping[str, Change], cwd: str) -> bytes:
    """Paths are from `cwd`. With a `diff --git` line, git would read them from the top instead."""
    parts: list[bytes] = []
    for path, (before, after) in sorted(changes.items()):
        if before != after:
            stored = os.fsencode(path_from(os.path.realpath(path), os.path.realpath(cwd)))
            parts.append(b"--- %b\n+++ %b\n" % (_quoted(b"a/" + stored), _quoted(b"b/" + stored)))
            parts += _hunks(before, after)
    return b"".join(parts)


def _quoted(name: bytes) -> bytes:
    if not _NEEDS_QUOTES.search(name):
        return name
    return b'"%b"' % _NEEDS_QUOTES.sub(
        lambda m: m[0] if m[0] == b" " else b"\\%03o" % m[0][0], name
    )


def _hunks(before: bytes, after: bytes) -> Iterator[bytes]:
    lines = difflib.diff_bytes(difflib.unified_diff, _LINE.findall(before), _LINE.findall(after))
    for line in islice(lines, 2, None):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
