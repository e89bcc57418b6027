"""Reads a file's imports from its bytes, far faster than parsing it.

Every import statement is found, at any depth. Text that only looks like one may be too.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from dynlint.source.decode import decode
from dynlint.source.file import Unreadable, is_notebook, read_bytes

# Starting at a literal lets the regex engine skip most of the file.
_TAIL = re.compile(
    rb"import(?<![\w\x80-\xff]import)(?![\w\x80-\xff])(?:[ \t\f]|\\\n)*"
    rb"(?:\(((?:[\w\s,\\\x80-\xff]+|#.*)*)|((?:[\w \t\f,.*\x80-\xff]+|\\\n)*))"
)
_HEAD = re.compile(rb"\s*(?:from(?=[\s.])([\w\s.\x80-\xff]+))?")
_NOISE = re.compile(rb"#.*|\\")
_LONGEST_HEAD = 1000


class Import(NamedTuple):
    """`from <level dots><module> import name as bound`, or `import module as bound`."""

    module: str
    level: int
    names: tuple[tuple[str, str], ...]
    """(name, bound) pairs. The name is "" for a plain import, and "*" for a star."""


def read_code(path: str, data: bytes | None = None) -> bytes:
    """A file's Python code as UTF-8 with "\\n" line ends; nothing if it can't be read."""
    try:
        if data is None:
            data = read_bytes(path)
        if is_notebook(path):
            from dynlint.source.notebook import code_cells

            return "\n".join(code_cells(data).values()).encode()
        if data.isascii() and b"\r" not in data:
            return data
        return decode(data).text.encode(errors="replace")
    except Unreadable:
        return b""


def scan_imports(code: bytes) -> str:
    """A line for each statement, such as "..pkg.mod:a as b, c". Cheap to store and search."""
    lines = []
    for match in _TAIL.finditer(code):
        source = _source_module(code, match.start())
        names = match[1] or match[2]
        if source is not None and names:
            lines.append(source + b":" + b" ".join(_NOISE.sub(b"", names).split()))
    return b"\n".join(dict.fromkeys(lines)).decode(errors="replace")


def without_imports(code: bytes) -> bytes:
    """Drops the names that import statements list."""
    return _TAIL.sub(
        lambda match: match[0] if _source_module(code, match.start()) is None else b"", code
    )


def parse_line(line: str) -> list[Import]:
    """The imports in one line of `scan_imports`."""
    source, _, listed = line.partition(":")
    items = [words for item in listed.split(",") if (words := item.split())]
    if source:
        module = source.lstrip(".")
        names = tuple((words[0], words[-1]) for words in items)
        return [Import(module, len(source) - len(module), names)]
    plain = []
    for words in items:
        if len(words) > 2 and words[-2] == "as":
            plain.append(Import("".join(words[:-2]), 0, (("", words[-1]),)))
        else:
            plain.append(Import("".join(words), 0, (("", words[0].partition(".")[0]),)))
    return plain


def _source_module(code: bytes, keyword: int) -> bytes | None:
    """What stands between `from` and `import`: nothing if plain, None if this is no statement."""
    floor = max(keyword - _LONGEST_HEAD, 0)
    start = code.rfind(b"\n", floor, keyword) + 1 or floor
    while start - 2 >= floor and code[start - 2 : start] == b"\\\n":
        previous = code.rfind(b"\n", floor, start - 1) + 1 or floor
        if b"#" in code[previous:start]:
            break
        start = previous
    head = code[start:keyword].replace(b"\\\n", b" ")
    match = _HEAD.fullmatch(head, max(head.rfind(b";"), head.rfind(b":")) + 1)
    return None if match is None else b"".join((match[1] or b"").split())
