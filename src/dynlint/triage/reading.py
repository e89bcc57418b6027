"""Bytes to lines, in bounded memory, whatever the encoding and however long a line is."""

from __future__ import annotations

import codecs
import re
import zlib
from collections.abc import Generator, Iterator
from itertools import chain
from typing import IO

LONGEST_LINE = 1 << 16
_CHUNK = 1 << 18
_GZIP = b"\x1f\x8b\x08"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SEAM = re.compile(r' File "|\\n|<br')


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """Lines without their ends. A very long one comes in pieces."""
    rest = ""
    for text in _decode(_chunks(stream)):
        *lines, rest = (rest + text).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for line in lines:
            if len(line) > LONGEST_LINE:
                line = yield from _pieces(line)
            yield line
        rest = yield from _pieces(rest)
    if rest:
        yield rest


def _pieces(line: str) -> Generator[str, None, str]:
    """Yields all but the last piece, cutting where a flattened log had a line end."""
    while len(line) > LONGEST_LINE:
        seam = _SEAM.search(line, LONGEST_LINE // 2, LONGEST_LINE)
        cut = seam.start() if seam else LONGEST_LINE
        yield line[:cut]
        line = line[cut:]
    return line


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    first = stream.read(_CHUNK)
    chunks = chain([first], iter(lambda: stream.read(_CHUNK), b""))
    return _inflate(chunks) if first.startswith(_GZIP) else chunks


def _inflate(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Unlike gzip.open, this keeps what precedes the cut in a truncated download."""
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
    for chunk in chunks:
        while chunk:
            try:
                yield inflater.decompress(chunk, _CHUNK)
            except zlib.error as error:
                raise OSError(f"damaged gzip data ({error})") from error
            chunk = inflater.unconsumed_tail
            if inflater.eof:
                chunk = inflater.unused_data.lstrip(b"\0")
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
    yield inflater.flush()


def _decode(chunks: Iterator[bytes]) -> Iterator[str]:
    first = next(chunks)
    decoder = codecs.getincrementaldecoder(_encoding(first))(errors="replace")
    for chunk in chain([first], chunks):
        # NULs are what is left of UTF-16 that PowerShell appended to a UTF-8 file.
        yield decoder.decode(chunk).replace("\0", "")
    yield decoder.decode(b"", final=True)


def _encoding(start: bytes) -> str:
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    even, odd = start[:4096:2], start[1:4096:2]
    if odd.count(0) > len(odd) * 0.7:
        return "utf-16-le"
    if even.count(0) > len(even) * 0.7:
        return "utf-16-be"
    return "utf-8-sig"
