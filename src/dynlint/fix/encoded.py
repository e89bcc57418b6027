"""Edits a source file's bytes in place, since decoding and encoding again can change them."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator

from dynlint.core.fixes import Edit
from dynlint.fix.change import CannotEdit
from dynlint.fix.splices import spliced, splices_for
from dynlint.source.decode import Unreadable, decode, unify_line_ends


def edit_source(data: bytes, edits: Iterable[Edit]) -> bytes:
    try:
        _, encoding, bom = decode(data)
    except Unreadable as error:
        raise CannotEdit(error.message) from None
    body = data[len(bom) :]
    text = body.decode(encoding)
    splices = splices_for(text, edits)
    bounds = (offset for start, end, _ in splices for offset in (start, end))
    offsets = _byte_offsets(body, encoding, bounds)
    parts = [bom]
    kept = 0
    try:
        for splice in splices:
            parts += [body[kept : next(offsets)], splice.content.encode(encoding)]
            kept = next(offsets)
        result = b"".join([*parts, body[kept:]])
        # Shift states, or a displaced encoding declaration, make the same bytes read differently.
        if decode(result).text == unify_line_ends(spliced(text, splices)):
            return result
    except (UnicodeError, Unreadable):
        pass
    raise CannotEdit(f"the new text cannot be saved as {encoding}")


def _byte_offsets(body: bytes, encoding: str, offsets: Iterable[int]) -> Iterator[int]:
    """The offset in bytes of each offset in characters, which must not decrease."""
    decoder = codecs.getincrementaldecoder(encoding)()
    read = decoded = 0
    for wanted in offsets:
        while decoded < wanted and read < len(body):
            # A character takes at least one byte, so this does not read too far.
            chunk = body[read : read + wanted - decoded]
            read += len(chunk)
            decoded += len(decoder.decode(chunk))
        yield read
