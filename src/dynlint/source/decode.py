"""Turns a file's bytes into text, as CPython does."""

from __future__ import annotations

import codecs
import re
import tokenize
from typing import NamedTuple

from dynlint.source.refusal import Unreadable

__all__ = ["Decoded", "Unreadable", "decode", "encode", "unify_line_ends", "wide_encoding"]

_LINE_END = re.compile(rb"\r\n?|\n")
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)


class Decoded(NamedTuple):
    text: str
    """Without the byte order mark, and with "\\n" for every line end."""
    encoding: str
    bom: bytes
    """The byte order mark that the file starts with, or nothing."""


def decode(data: bytes) -> Decoded:
    """Raises Unreadable, with no path in its location."""
    _refuse_non_text(data)
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    body = data[len(bom) :]
    encoding = _declared_encoding(body)
    try:
        if bom and codecs.lookup(encoding).name != "utf-8":
            raise Unreadable(f"the file has a UTF-8 byte order mark but declares {encoding}")
        text = body.decode(encoding)
    except LookupError:
        raise Unreadable(f"the file declares an unknown text encoding, {encoding}") from None
    except UnicodeDecodeError as error:
        cure = "; save it as UTF-8 or declare its encoding" if encoding == "utf-8" else ""
        message = f"byte 0x{body[error.start]:02x} cannot be decoded as {encoding}{cure}"
        raise Unreadable(message, _row_at(body, error.start)) from None
    except ValueError:
        raise Unreadable(f"the file cannot be decoded as {encoding}") from None
    return Decoded(unify_line_ends(text), encoding, bom)


def encode(text: str) -> bytes:
    """An editor's text as a file would hold it, with "?" for what its encoding can't spell."""
    data = text.encode(errors="replace")
    try:
        encoding = _declared_encoding(data)
        return data if encoding == "utf-8" else text.encode(encoding, "replace")
    except (Unreadable, LookupError, ValueError):
        return data  # `decode` says what is wrong.


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, if the byte order mark or the pattern of NUL bytes shows one."""
    for mark, name in _WIDE_MARKS:
        if data.startswith(mark):
            return name
    even, odd = data[0:16:2], data[1:16:2]
    if len(odd) > 1 and all(even) and not any(odd):
        return "UTF-16-LE"
    if len(odd) > 1 and all(odd) and not any(even):
        return "UTF-16-BE"
    return None


def _refuse_non_text(data: bytes) -> None:
    if wide := wide_encoding(data):
        raise Unreadable(f"the file is encoded as {wide}, which Python rejects; save it as UTF-8")
    if (at := data.find(b"\0")) >= 0:
        raise Unreadable("the file holds a NUL byte: it is binary or damaged", _row_at(data, at))


def _declared_encoding(body: bytes) -> str:
    # CPython ends a line at a lone CR too, and finds the comment whatever else its lines hold.
    lines = (line.decode("ascii", "replace").encode() for line in _LINE_END.split(body, 2)[:2])
    try:
        return tokenize.detect_encoding((line + b"\n" for line in lines).__next__)[0]
    except (SyntaxError, LookupError) as error:
        name = str(error).rpartition(": ")[2]
        raise Unreadable(f"the file declares an unknown text encoding, {name}") from None


def _row_at(data: bytes, offset: int) -> int:
    return len((data[:offset] + b".").splitlines())
