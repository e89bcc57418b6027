"""Like blocks that are compiled one by one share their code, and so its limit on recompiles."""

from __future__ import annotations

from collections.abc import Iterator

from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import Dict, Instance, Value, constant
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import settings

_USUAL_LIMIT = 8
_MAX_NESTING = 4


def note_block(frame: Frame, root: Root) -> frozenset[tuple[Value, str]]:
    """For the first block past the limit, the attributes for which each block is compiled anew."""
    block = root.target
    if type(block) is not Instance or root.request.mode == "export":
        return frozenset()
    blocks = frame.state.compilation.blocks[root.site, block.cls]
    if block in blocks:
        return frozenset()
    blocks.append(block)
    most = _limit(frame)
    return frozenset(_differing(blocks, most) if most and len(blocks) == most + 1 else ())


def _limit(frame: Frame) -> int | None:
    """None if the program sets it to something that isn't known."""
    for name in ("recompile_limit", "cache_size_limit"):
        given = settings.flag(frame, name)
        if not getattr(given, "switch", None) or getattr(given, "type", "") != "bool":
            return constant(given) if type(constant(given)) is int else None
    return _USUAL_LIMIT


def _differing(blocks: list[Instance], most: int, depth: int = 0) -> Iterator[tuple[Value, str]]:
    """The last block's ints and strings, and its submodules', that take over `most` values."""
    for name in blocks[-1].attributes:
        values = [constant(block.attributes.get(name)) for block in blocks]
        if len({each for each in values if type(each) in (int, str)}) > most:
            yield blocks[-1], name
    tables = [block.contents.entries if type(block.contents) is Dict else {} for block in blocks]
    for name in tables[-1] if depth < _MAX_NESTING else ():
        inner = [child for table in tables if type(child := table.get(name)) is Instance]
        if len(inner) == len(blocks):
            yield from _differing(inner, most, depth + 1)
