"""Lists, tuples, sets, dicts and strings as they are written, comprehensions included."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.events import Format
from dynlint.infer.domain.lattice import join_optional
from dynlint.infer.domain.values import (
    STR,
    TOO_LARGE,
    Const,
    Dict,
    Seq,
    Value,
    constant,
    tensor_in,
)
from dynlint.infer.eval.expressions import conditions, folding, operators, sizing
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import containers, iteration
from dynlint.infer.eval.state.frame import Frame, Loop

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_MAX_TABLE = 64
_KINDS: dict[type, str] = {
    ast.Tuple: "tuple",
    ast.List: "list",
    ast.Set: "set",
    ast.ListComp: "list",
    ast.SetComp: "set",
    ast.GeneratorExp: "iterator",
}
_CONVERSIONS: dict[int, Callable[[object], object]] = {ord("r"): repr, ord("s"): str}


def _is_too_long(frame: Frame, count: int) -> bool:
    return count > _MAX_TABLE and not frame.recording and not frame.exact


def sequence(frame: Frame, node: ast.Tuple | ast.List | ast.Set) -> Value:
    if _is_too_long(frame, len(node.elts)):
        return Seq(_KINDS[type(node)], (), TOO_LARGE)
    made = frame.sequence(_KINDS[type(node)], *calls.evaluate_items(frame, node.elts))
    if type(node) is not ast.Set:
        return made
    for element in node.elts:
        iteration.note_key(frame, element, made, frame.value_of(element), "write")
    return containers.as_set(made) if frame.exact else made


def mapping(frame: Frame, node: ast.Dict) -> Value:
    if _is_too_long(frame, len(node.keys)):
        return Dict({}, TOO_LARGE, TOO_LARGE)
    made = frame.mapping({})
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            made = containers.updated(
                made, iteration.as_mapping(frame, frame.evaluate(value), value)
            )
        else:
            hashed = frame.evaluate(key)
            iteration.note_key(frame, key, made, hashed, "write")
            made = containers.with_entry(made, hashed, frame.evaluate(value))
    return made


def comprehension(frame: Frame, node: Comprehension) -> Value:
    mark, held, loops = frame.mark(), frame.conditions, len(frame.loops)
    items: list[Value] = []
    rest: Value | None = None

    def produce(is_certain: bool) -> None:
        nonlocal rest
        if isinstance(node, ast.DictComp):
            value: Value = Seq("tuple", [frame.evaluate(node.key), frame.evaluate(node.value)])
        else:
            value = frame.evaluate(node.elt)
        if is_certain and rest is None:
            items.append(value)
        else:
            rest = join_optional(rest, value)

    try:
        _run_clauses(frame, node.generators, produce, frame.exact)
    finally:
        del frame.loops[loops:]
    frame.undo(mark)
    frame.conditions = held
    return _collected(frame, node, items, rest)


def _run_clauses(
    frame: Frame, clauses: list[ast.comprehension], produce: Callable[[bool], None], sure: bool
) -> None:
    if not clauses:
        produce(sure)
        return
    clause, world = clauses[0], frame.world
    source = frame.evaluate(clause.iter)
    iteration.note_iteration(frame, clause.iter)
    frame.loops.append(Loop(frame.mark(), [], []))
    for element, is_there in iteration.rounds(frame, source, clause.iter):
        held, depth = frame.conditions, world.branching
        frame.assign(clause.target, element)
        for test in clause.ifs:
            answer = conditions.decide_and_assume(frame, test)
            is_there &= answer is True
            if answer is False:
                break
        else:
            if frame.exact and not is_there:
                world.fork()
            _run_clauses(frame, clauses[1:], produce, sure and is_there)
        world.rejoin(depth)
        frame.conditions = held
    frame.loops.pop()


def _collected(frame: Frame, node: Comprehension, items: list[Value], rest: Value | None) -> Value:
    if not frame.exact and rest is None:
        return Seq("list", ())
    if isinstance(node, ast.DictComp):
        table = containers.updated(Dict({}, live=True), Seq("list", items, live=True))
        if type(rest) is Seq:
            key, value = containers.item_at(rest, 0), containers.item_at(rest, 1)
            table = Dict(table.entries, key, value, live=frame.exact)
        elif rest:
            table = Dict(table.entries, rest, rest, live=frame.exact)
        iteration.note_key(frame, node.key, table, frame.value_of(node.key), "write")
        return table
    made = Seq(_KINDS[type(node)], items, rest, live=frame.exact)
    if isinstance(node, ast.SetComp):
        iteration.note_key(frame, node.elt, made, frame.value_of(node.elt), "write")
        return containers.as_set(made) if frame.exact else made
    return made


def text(frame: Frame, node: ast.JoinedStr) -> Value:
    pieces: list[object] = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = frame.evaluate(part.value)
            if tensor_in(value) and part.format_spec:
                frame.emit(Format(part.value, value, "f-string"))
            pieces.append(_formatted(frame, part, value) if frame.exact else None)
        else:
            pieces.append(getattr(part, "value", None))
    if frame.world.varying:
        parts = [each.value for each in node.values if isinstance(each, ast.FormattedValue)]
        if sized := sizing.as_text([frame.value_of(each) for each in parts]):
            return sized
    is_known = frame.exact and None not in pieces
    joined = "".join(map(str, pieces)) if is_known else ""
    return Const(joined) if is_known and len(joined) <= folding.MAX_LENGTH else STR


def _formatted(frame: Frame, part: ast.FormattedValue, value: Value) -> object:
    spec = constant(frame.evaluate(part.format_spec)) if part.format_spec else ""
    if spec is None or not operators.is_modest_format(spec):
        return None
    convert = _CONVERSIONS.get(part.conversion, lambda native: native)
    return constant(folding.fold(frame, lambda native: format(convert(native), spec), [value]))
