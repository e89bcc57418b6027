"""Changes as a patch that `git apply` and `patch -p1` take."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import Match, SequenceMatcher

from dynlint.fix.change import Change

# Git ends a line at LF alone, whatever Python makes of CR.
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(rb'[^!-~]|["\\]')


def unified_diff(changes: Mapping[str, Change], cwd: str) -> bytes:
    """Paths are from `cwd`. With a `diff --git` line, git would read them from the top instead."""
    parts: list[bytes] = []
    for path, (before, after) in sorted(changes.items()):
        if before != after:
            name = os.path.relpath(os.path.realpath(path), os.path.realpath(cwd))
            stored = os.fsencode(name.replace(os.sep, "/"))
            parts.append(b"--- %b\n+++ %b\n" % (_quoted(b"a/" + stored), _quoted(b"b/" + stored)))
            parts += _hunks(_LINE.findall(before), _LINE.findall(after))
    return b"".join(parts)


def _quoted(name: bytes) -> bytes:
    if not _NEEDS_QUOTES.search(name):
        return name
    return b'"%b"' % _NEEDS_QUOTES.sub(
        lambda m: m[0] if m[0] == b" " else b"\\%03o" % m[0][0], name
    )


def _hunks(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[bytes]:
    for group in _AnchoredMatcher(old, new).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield b"@@ -%b +%b @@\n" % (_range(first[1], last[2]), _range(first[3], last[4]))
        for kind, old_from, old_to, new_from, new_to in group:
            yield from _marked(b" " if kind == "equal" else b"-", old[old_from:old_to])
            if kind != "equal":
                yield from _marked(b"+", new[new_from:new_to])


def _range(start: int, stop: int) -> bytes:
    return b"%d,%d" % (start + (stop > start), stop - start)


def _marked(sign: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


class _AnchoredMatcher(SequenceMatcher[bytes]):
    """Pairs up the lines that occur once, then searches only between them.

    difflib's own search is quadratic in the number of changes.
    """

    def __init__(self, old: Sequence[bytes], new: Sequence[bytes]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks: list[Match] = []

        def add(a: int, b: int, size: int) -> None:
            if blocks and (a - blocks[-1].a, b - blocks[-1].b) == (blocks[-1].size,) * 2:
                a, b, earlier = blocks.pop()
                size += earlier
            blocks.append(Match(a, b, size))

        i = j = 0
        for a, b in [*_anchors(old, new), (len(old), len(new))]:
            if a > i and b > j:
                for found in SequenceMatcher(None, old[i:a], new[j:b]).get_matching_blocks()[:-1]:
                    add(i + found.a, j + found.b, found.size)
            if a < len(old):
                add(a, b, 1)
            i, j = a + 1, b + 1
        return [*blocks, Match(len(old), len(new), 0)]


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """The longest run of lines that occur once on each side and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    tails: list[int] = []
    depths = []
    for _, j in pairs:
        depth = bisect_left(tails, j)
        tails[depth : depth + 1] = [j]
        depths.append(depth)
    run: list[tuple[int, int]] = []
    for pair, depth in zip(reversed(pairs), reversed(depths), strict=True):
        if depth == len(tails) - len(run) - 1:
            run.append(pair)
    return run[::-1]
