"""Numbers and sizes that data decides, which `fullgraph=True` captures but not every call takes."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    held_by,
    scalar_with,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import note
from dynlint.torchdb.tables import names

_AXES = ("dim", "dims", "axis")


def check(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Leaves a gap where a torch call may refuse what data decides. A receiver comes first."""
    values = [*given.positional, *given.keywords.values()]
    if not any(map(_has_to_do_with_data, values)):
        return
    for keyword in _AXES if given.keywords else ():
        if _holds_a_read_number(given.keywords.get(keyword)):
            note(frame, "axis argument", Arguments([], {keyword: given.keywords[keyword]}), node)
    short = name.rpartition(".")[2]
    is_doubtful = short not in names("takes-captured-number") and any(
        map(_holds_a_read_number, values)
    )
    is_doubtful |= bool(scalar_with(given.keywords.get("scale_factor"), Trait.READ | Trait.RANDOM))
    is_doubtful |= short == "roll" and any(scalar_with(each, Trait.RANDOM) for each in values)
    if is_doubtful or (any(map(_is_unbacked, values)) and _needs_the_size(name, short, given)):
        frame.leave_gap(node, "call", frame.unknown(Why.CAPTURED, node, name))


def check_python(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Leaves a gap where a builtin or numpy is given a number that was read from a tensor."""
    is_refusing = name.startswith("numpy.") or name in names("refuses-captured-number")
    if is_refusing and any(map(_holds_a_read_number, given.positional)):
        frame.leave_gap(node, "call", frame.unknown(Why.CAPTURED, node, name))


def _has_to_do_with_data(value: Value) -> bool:
    """A quick test, which nearly all arguments fail."""
    if type(value) is Tensor or type(value) is Scalar:
        return bool(value.traits & (Trait.UNBACKED | Trait.READ | Trait.RANDOM))
    if type(value) is OneOf:
        return any(map(_has_to_do_with_data, value.options))
    return type(value) is Seq and any(scalar_with(each, Trait.READ) for each in held_by(value))


def _holds_a_read_number(value: Value | None) -> bool:
    return value is not None and any(scalar_with(each, Trait.READ) for each in held_by(value))


def _is_unbacked(value: Value) -> bool:
    return type(value) is Tensor and bool(value.traits & Trait.UNBACKED)


def _needs_the_size(name: str, short: str, given: Arguments) -> bool:
    if short in ("view", "reshape"):
        return sum(len(held_by(each)) for each in given.positional[1:]) > 2
    is_high_level = name.startswith("torch.nn.") and short not in names("takes-any-size")
    return is_high_level or short in names("needs-known-size")
