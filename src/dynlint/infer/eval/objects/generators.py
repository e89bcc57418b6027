"""Generators, which run only as far as they are read.

The interpreter can't suspend a call, so it runs a generator to its end when it is called. A
concrete run then holds back what happened before each `yield`, and counts it as done only when
compiled code takes that element. Whatever reads an iterator must therefore call `take`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.summary import Edge
from dynlint.infer.domain.values import Seq, Value
from dynlint.infer.eval.objects import protocols
from dynlint.infer.eval.state.frame import Frame

SET_OF_TENSORS = "set of tensors"
_PLAIN = ("new ", "builtins.range", "builtins.frozenset")
"""The makers whose results can always be gone through, so that the table needn't be loaded."""


def holds_back(frame: Frame) -> bool:
    return frame.is_traced and frame.strategy.suspends_generators


def hold_back(frame: Frame, generator: Seq) -> None:
    """What the frame has done so far is what the generator's next step does."""
    part = frame.split_off()

    def link(reader: Frame, node: ast.AST) -> None:
        if part.events or part.edges:
            reader.edges.append(Edge(part, node, bool(reader.loops), reader.conditions))

    frame.state.heap.unrun.setdefault(generator, []).append(link)


def hand_on(frame: Frame, source: Value, wrap: Callable[[], Seq]) -> Seq:
    """Makes an iterator that reads one element of `source` for each of its own."""
    unrun = frame.state.heap.unrun
    steps = unrun.pop(source, None) if type(source) is Seq else None
    made = wrap()
    if steps and type(source) is Seq:
        unrun[source] = unrun[made] = steps
    return made


def take(
    frame: Frame, source: Seq, node: ast.AST, count: int | None = None, operation: str = "iterate"
) -> None:
    """Reads the next `count` elements, or all of them."""
    if not frame.is_traced:
        return
    is_own_set = source.maker == SET_OF_TENSORS and source.born > frame.state.calls.trace_began
    if source.maker and not source.maker.startswith(_PLAIN) and not is_own_set:
        protocols.fall_through(frame, "iterate", source, node, operation)
    run(frame, source, node, count)


def run(frame: Frame, source: Seq, node: ast.AST, count: int | None = None) -> None:
    steps = frame.state.heap.unrun.get(source)
    for step in steps[-len(source.items) - 1 :][:count] if steps else ():
        step(frame, node)


def first(frame: Frame, source: Value, count: int, node: ast.AST) -> Value:
    """Reads the start of a generator, and gives it as a tuple. Any other value is left as it is."""
    if type(source) is not Seq or source not in frame.state.heap.unrun or count > len(source.items):
        return source
    take(frame, source, node, count)
    start = Seq("tuple", source.items[:count], live=True)
    frame.strategy.change(frame, None, source, source.like(source.items[count:], source.rest))
    return start
