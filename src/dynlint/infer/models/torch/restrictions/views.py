"""Whether a tensor may be another, or share its memory."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from dynlint.infer.domain.values import Tensor, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import names

MAY_RETURN_SELF = frozenset({"contiguous", "cpu", "float", "to", "type_as"})


@dataclass
class _Sources:
    by_result: dict[Value, Tensor] = field(default_factory=dict)


def note_result(frame: Frame, source: Tensor, result: Value) -> None:
    """Of a method that hands back its own tensor if that needs no change."""
    known = frame.state.of(_Sources).by_result
    known[result] = known.get(source, source)


def may_be_same(frame: Frame, one: Tensor, other: Tensor) -> bool:
    known = frame.state.of(_Sources).by_result
    return known.get(one, one) is known.get(other, other)


def is_view(value: Value) -> bool:
    """Judged by the expression that made it."""
    match value.origin and value.origin[1]:
        case ast.Subscript() | ast.Attribute(attr="T" | "mT" | "data" | "real" | "imag"):
            return True
        case ast.Call(ast.Attribute(attr=name)):
            return name in names("may-share-memory")
    return False
