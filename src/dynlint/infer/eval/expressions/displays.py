"""Lists, tuples, sets and dicts as they are written, comprehensions included."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.lattice import join_optional
from dynlint.infer.domain.values import (
    TOO_LARGE,
    Dict,
    Seq,
    Value,
    items_of,
)
from dynlint.infer.eval.expressions import conditions
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import containers, generators, hashing, iteration
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame, Loop

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_KINDS: dict[type, str] = {
    ast.Tuple: "tuple",
    ast.List: "list",
    ast.Set: "set",
    ast.ListComp: "list",
    ast.SetComp: "set",
    ast.GeneratorExp: "iterator",
}


def _is_too_long(frame: Frame, count: int) -> bool:
    return count > frame.strategy.longest_display and not frame.is_traced


def sequence(frame: Frame, node: ast.Tuple | ast.List | ast.Set) -> Value:
    if _is_too_long(frame, len(node.elts)):
        return Seq(_KINDS[type(node)], (), TOO_LARGE)
    made = frame.sequence(_KINDS[type(node)], *calls.evaluate_items(frame, node.elts))
    if type(node) is not ast.Set:
        return made
    for element in node.elts:
        if type(element) is not ast.Starred:
            hashing.note_key(frame, element, made, frame.value_of(element), "write")
    return made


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
            hashing.note_key(frame, key, made, hashed, "write")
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
        _run_clauses(frame, node.generators, produce, True)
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
    clause, state = clauses[0], frame.state
    source = frame.evaluate(clause.iter)
    iteration.note_iteration(frame, clause.iter)
    frame.loops.append(Loop(frame.mark(), [], []))
    for element, is_there in frame.strategy.rounds(frame, source, clause.iter):
        held, depth = frame.conditions, state.branching
        frame.assign(clause.target, element)
        for test in clause.ifs:
            answer = conditions.decide_and_assume(frame, test)
            is_there &= answer is True
            if answer is False:
                break
        else:
            if not is_there:
                state.fork()
            _run_clauses(frame, clauses[1:], produce, sure and is_there)
        state.rejoin(depth)
        frame.conditions = held
    frame.loops.pop()


def _collected(frame: Frame, node: Comprehension, items: list[Value], rest: Value | None) -> Value:
    if isinstance(node, ast.DictComp):
        table = frame.mapping({})
        for pair in (*items, *filter(None, [rest])):
            key, value = items_of(pair) or (pair, pair)
            if pair is rest:
                table = frame.mapping(table.entries, key, value)
            else:
                table = containers.with_entry(table, key, value)
        if items or rest:
            hashing.note_key(frame, node.key, table, frame.value_of(node.key), "write")
        return table
    made = frame.sequence(_KINDS[type(node)], items, rest)
    if isinstance(node, ast.GeneratorExp):
        made.maker = support.kind_made_in(frame, "generator")
    if isinstance(node, ast.SetComp) and (items or rest):
        hashing.note_key(frame, node.elt, made, frame.value_of(node.elt), "write")
    return made


def kept_generator(frame: Frame, node: ast.GeneratorExp) -> Value:
    """One that is assigned, and so may never be read. Its first element is taken to run it all."""
    before = frame.events, frame.edges
    frame.events, frame.edges = {}, []
    try:
        made = frame.evaluate(node)
        assert type(made) is Seq
        generators.hold_back(frame, made)
        frame.state.heap.unrun[made] *= len(made.items) + 1
    finally:
        frame.events, frame.edges = before
    return made
