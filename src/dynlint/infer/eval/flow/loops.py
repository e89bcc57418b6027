"""`for` and `while`. An exact run takes the rounds that it knows one by one."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from dynlint.infer.domain.values import Const, Seq, Tensor, Unknown, Value, constant, tensor_in
from dynlint.infer.eval.flow import branches
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.frame import Frame, Loop
from dynlint.infer.eval.state.labour import Stint
from dynlint.infer.eval.state.variables import Changes

# Each level of loop may run its body twice.
_MAX_REPEATED_DEPTH = 3
_MAX_NAMES = 6
_MAX_WHILE_ROUNDS = 300

Enter = Callable[[], bool]
"""Begins a round, or says that there is none."""


def execute_for(frame: Frame, node: ast.For) -> bool:
    iterable = frame.evaluate(node.iter)
    iteration.note_iteration(frame, node.iter)

    def enter(value: Value) -> bool:
        frame.assign(node.target, value)
        return True

    if frame.exact:
        rounds = iteration.rounds(frame, iterable, node.iter)
        return _unroll(frame, ((partial(enter, v), sure) for v, sure in rounds), node)
    element = iteration.element_of(frame, iterable, node.iter)
    is_empty = type(iterable) is Seq and iterable.kind == "tuple" and iterable.weight == 1
    unrolled = () if frame.loops or frame.recording else _names_in(iterable)
    if not is_empty:
        for value in unrolled or [element]:
            _repeat(frame, partial(enter, value), node.body)
    return _after_loop(frame, node.orelse)


def _names_in(iterable: Value) -> tuple[Value, ...]:
    """A short list of names is gone through one by one, as they often name attributes."""
    if type(iterable) is not Seq or iterable.rest or len(iterable.items) > _MAX_NAMES:
        return ()
    return iterable.items if all(type(constant(i)) is str for i in iterable.items) else ()


def execute_while(frame: Frame, node: ast.While) -> bool:
    def enter() -> bool:
        if frame.decide(node.test, "while") is False:
            return False
        held = frame.conditions
        narrowing.assume(frame, node.test, True)
        frame.conditions = held if frame.exact else frame.conditions
        return True

    def rounds() -> Iterator[tuple[Enter, bool]]:
        depth, stint = frame.world.branching, Stint(frame.world.labour, frame.world.steps)
        for _ in range(_MAX_WHILE_ROUNDS):
            frame.loops.append(Loop(frame.mark(), [], []))
            answer = frame.decide(node.test, "while")
            frame.loops.pop()
            if answer is False:
                return
            if answer is None or frame.world.branching > depth or frame.world.is_spent():
                break
            if not frame.recording and stint.is_idle(frame.world.steps):
                break
            yield (lambda: True), True
        yield enter, False

    if frame.exact:
        return _unroll(frame, rounds(), node)
    _repeat(frame, enter, node.body)
    return _after_loop(frame, node.orelse)


def _unroll(frame: Frame, rounds: Iterable[tuple[Enter, bool]], node: ast.For | ast.While) -> bool:
    world = frame.world
    start, held, depth, returns = frame.mark(), frame.conditions, world.branching, frame.returns
    broken: list[Changes] = []
    goes_on, may_break = True, False
    for enter, is_certain in rounds:
        if not is_certain:
            may_break = _repeat(frame, enter, node.body)
            break
        loop, before = Loop(frame.mark(), [], []), (world.branching, frame.returns)
        frame.loops.append(loop)
        goes_on = enter() and frame.execute(node.body)
        frame.loops.pop()
        if loop.continues or loop.breaks:
            last = frame.undo(loop.mark)
            broken += [frame.changes_since(start) | path for path in loop.breaks]
            frame.merge([*loop.continues, *[last] * goes_on])
            goes_on |= bool(loop.continues)
            if not loop.breaks and frame.returns == before[1]:
                world.rejoin(before[0])
                frame.conditions = held
        if not goes_on:
            break
    if goes_on and node.orelse:
        goes_on = _after_loop(frame, node.orelse) if may_break else frame.execute(node.orelse)
    if broken:
        finished = frame.undo(start)
        frame.merge([*broken, *[finished] * goes_on])
    if frame.returns == returns:
        world.rejoin(depth)
        frame.conditions = held
    return goes_on or bool(broken)


def _repeat(frame: Frame, enter: Enter, body: list[ast.stmt]) -> bool:
    """Runs a body until the kinds of its variables settle, which takes two passes at most.

    Says whether it may end by `break`.
    """
    held, returns, world = frame.conditions, frame.returns, frame.world
    for _ in range(2 if len(frame.loops) < _MAX_REPEATED_DEPTH else 1):
        depth = world.fork()
        loop = Loop(frame.mark(), [], [])
        frame.loops.append(loop)
        goes_on = enter() and frame.execute(body)
        frame.loops.pop()
        world.rejoin(depth)
        changes = frame.undo(loop.mark)
        frame.conditions = held
        paths = [{}, *loop.continues, *loop.breaks, *[changes] * goes_on]
        before = {name: frame.variables.get(name) for path in paths for name in path}
        frame.merge(paths)
        if all(_settled(old, frame.variables.get(name)) for name, old in before.items()):
            break
    if frame.exact and frame.returns > returns:
        world.fork()
    return bool(loop.breaks)


def _settled(old: Value | None, new: Value | None) -> bool:
    if old is None or new is None or type(old) is Tensor or old is new:
        return True
    if type(old) is Const:
        return type(new) is Const
    if type(old) is Seq:  # a list that collects results is seldom read in the same loop
        return True
    return type(old) is Unknown or bool(tensor_in(old)) == bool(tensor_in(new))


def _after_loop(frame: Frame, orelse: list[ast.stmt]) -> bool:
    return not orelse or branches.alternatives(frame, [lambda: frame.execute(orelse), lambda: True])


def leave_body(frame: Frame, node: ast.Break | ast.Continue) -> bool:
    if frame.loops:
        loop = frame.loops[-1]
        paths = loop.breaks if type(node) is ast.Break else loop.continues
        paths.append(frame.changes_since(loop.mark))
    frame.exits += 1
    return False
