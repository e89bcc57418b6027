"""Reads a file's imports from its bytes, far faster than parsing it.

Every import statement is found, at any depth. Text that only looks like one may be too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dynlint.source import disk
from dynlint.source.decode import decode
from dynlint.source.file import Unreadable, is_notebook, read_bytes, read_source
from dynlint.source.syntax.pieces import as_python_reads

# Starting at a literal lets the regex engine skip most of the file.
_KEYWORD = re.compile(rb"import(?<![\w\x80-\xff]import)(?![\w\x80-\xff])(?:[ \t\f]|\\\n)*")
_NAMES = re.compile(rb"\(((?:[\w\s,\\\x80-\xff]+|#.*)*)|((?:[\w \t\f,.*\x80-\xff]+|\\\n)*)")
_HEAD = re.compile(rb"\s*(?:from(?=[\s.])([\w\s.\x80-\xff]+))?")
_NOISE = re.compile(rb"#.*|\\")
_LONGEST_HEAD = 10_000


class Import(NamedTuple):
    """`from <level dots><module> import name as bound`, or `import module as bound`."""

    module: str
    level: int
    names: tuple[tuple[str, str], ...]
    """(name, bound) pairs. The name is "" for a plain import, and "*" for a star."""


def read_code(path: str, question: disk.Contents = "bytes") -> bytes:
    """A file's Python code as UTF-8 with "\\n" line ends; nothing if it can't be read."""
    try:
        data = read_bytes(path, question)
        if is_notebook(path):
            return read_source(path, data).text.encode()
        if data.isascii() and b"\r" not in data:
            return data
        return decode(data).text.encode(errors="replace")
    except Unreadable:
        return b""


def scan_imports(code: bytes) -> str:
    """A line for each statement, such as "..pkg.mod:a as b, c". Cheap to store and search."""
    lines = []
    floor = 0
    # Only the keyword is consumed, so that a look-alike in a comment cannot swallow a statement.
    for keyword in _KEYWORD.finditer(code):
        for source in _source_modules(code[floor : keyword.start()]):
            listed = _NAMES.match(code, keyword.end())
            if names := listed and (listed[2] or (source and listed[1])):
                lines.append(source + b":" + b" ".join(_NOISE.sub(b"", names).split()))
        floor = keyword.start()
    return as_python_reads(b"\n".join(dict.fromkeys(lines)).decode(errors="replace"))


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


def _source_modules(before: bytes) -> Iterator[bytes]:
    """What may stand between `from` and the `import` that follows: nothing if it is plain.

    A backslash may join two lines or only end a comment, so each reading is given.
    """
    end, head = len(before), b""
    while True:
        start = before.rfind(b"\n", 0, end) + 1
        head = before[start:end] + b" " + head
        opening = max(head.rfind(b";"), head.rfind(b":")) + 1
        if match := _HEAD.fullmatch(head, opening):
            yield b"".join((match[1] or b"").split())
        if opening or not before.endswith(b"\\\n", 0, start) or len(head) > _LONGEST_HEAD:
            return
        end = start - 2
