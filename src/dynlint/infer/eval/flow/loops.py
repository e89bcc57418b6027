"""`for` and `while`.

Rounds that are certain run one by one, for as long as the strategy gives them. Then one pass over
the body stands for all the rounds that are left, with whatever it changes joined to what was there
before. A second pass follows if the first changed a variable's kind or called compiled code: what
differs between the two passes is what may vary from one call of that code to the next.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from dynlint.infer.domain import sizes
from dynlint.infer.domain.values import CLOCK, Const, Scalar, Seq, Tensor, Unknown, Value, tensor_in
from dynlint.infer.eval.flow import branches
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.budget import LoopBudget
from dynlint.infer.eval.state.frame import Frame, Loop
from dynlint.infer.eval.state.run import Round
from dynlint.infer.eval.state.variables import Changes

# Each level of loop may run its body twice.
_MAX_REPEATED_DEPTH = 3
_MAX_YIELDS = 16

Enter = Callable[[], bool]
"""Begins a round, or says that there is none."""


def execute_for(frame: Frame, node: ast.For) -> bool:
    iterable = frame.evaluate(node.iter)
    iteration.note_iteration(frame, node.iter)

    def enter(value: Value, is_certain: bool) -> bool:
        is_later = not is_certain and _is_later_pass(frame, node)
        frame.assign(node.target, _another(value) if is_later else value)
        return True

    rounds = frame.strategy.rounds(frame, iterable, node.iter)
    return _unroll(frame, ((partial(enter, *each), each[1]) for each in rounds), node)


def _is_later_pass(frame: Frame, node: ast.For) -> bool:
    rounds = frame.state.compilation.rounds
    return bool(rounds) and rounds[-1].loop.node is node and rounds[-1].is_later


def _another(element: Value) -> Value:
    """The element of another round, which is of the same kind but need not be the same."""
    if type(element) is Seq and element.kind == "tuple":
        return element.like(map(_another, element.items), element.rest)
    if type(element) is Scalar and element.size is not None and not element.traits:
        return Scalar(element.type, size=sizes.within(*sizes.bounds(element.size)))
    return copy.copy(element) if type(element) in (Scalar, Tensor, Unknown) else element


def execute_while(frame: Frame, node: ast.While) -> bool:
    def enter() -> bool:
        if frame.decide(node.test, "while") is False:
            return False
        held = frame.conditions
        narrowing.assume(frame, node.test, True)
        frame.conditions = held
        return True

    def has_yielded_enough() -> bool:
        """An endless generator is run before it is read, so nothing else would stop it soon."""
        is_endless = type(node.test) is ast.Constant
        return is_endless and frame.yielded is not None and len(frame.yielded.items) >= _MAX_YIELDS

    def rounds() -> Iterator[tuple[Enter, bool]]:
        depth, loop_budget = frame.state.branching, LoopBudget(frame.state.budget)
        endless = frame.state.budget.endless_loops
        for _ in range(0 if node in endless else frame.strategy.most_while_rounds):
            frame.loops.append(Loop(frame.mark(), [], []))
            answer = frame.decide(node.test, "while")
            frame.loops.pop()
            if answer is False:
                return
            if answer is None or frame.state.branching > depth or frame.state.budget.is_spent():
                break
            if not frame.is_traced and (loop_budget.is_exhausted() or has_yielded_enough()):
                break
            yield (lambda: True), True
        else:
            endless.add(node)
        yield enter, False

    return _unroll(frame, rounds(), node)


def _unroll(frame: Frame, rounds: Iterable[tuple[Enter, bool]], node: ast.For | ast.While) -> bool:
    state = frame.state
    start, held, depth, returns = frame.mark(), frame.conditions, state.branching, frame.returns
    broken: list[Changes] = []
    goes_on, may_break = True, False
    for enter, is_certain in rounds:
        if not is_certain:
            may_break |= _repeat(frame, enter, node)
            continue
        loop, before = Loop(frame.mark(), [], []), (state.branching, frame.returns)
        frame.loops.append(loop)
        goes_on = enter() and frame.execute(node.body)
        frame.loops.pop()
        if loop.continues or loop.breaks:
            last = frame.undo(loop.mark)
            broken += [frame.changes_since(start) | path for path in loop.breaks]
            frame.merge([*loop.continues, *[last] * goes_on])
            goes_on |= bool(loop.continues)
            if not loop.breaks and frame.returns == before[1]:
                state.rejoin(before[0])
                frame.conditions = held
        if not goes_on:
            break
    if goes_on and node.orelse:
        goes_on = _after_loop(frame, node.orelse) if may_break else frame.execute(node.orelse)
    if broken:
        finished = frame.undo(start)
        frame.merge([*broken, *[finished] * goes_on])
    if frame.returns == returns:
        state.rejoin(depth)
        frame.conditions = held
    return goes_on or bool(broken)


def _repeat(frame: Frame, enter: Enter, node: ast.For | ast.While) -> bool:
    """Runs the passes that stand for any number of rounds. Says whether one may `break`."""
    held, returns, state = frame.conditions, frame.returns, frame.state
    compilation, began = state.compilation, next(CLOCK)
    for count in range(2 if len(frame.loops) < _MAX_REPEATED_DEPTH else 1):
        depth, calls = state.fork(), compilation.calls
        loop = Loop(frame.mark(), [], [])
        frame.loops.append(loop)
        outer = len(compilation.rounds)
        if not frame.is_traced:
            compilation.rounds.append(Round(frame.place(node), began, count > 0))
        try:
            goes_on = enter() and frame.execute(node.body)
        finally:
            del compilation.rounds[outer:]
        frame.loops.pop()
        state.rejoin(depth)
        changes = frame.undo(loop.mark)
        frame.conditions = held
        paths = [{}, *loop.continues, *loop.breaks, *[changes] * goes_on]
        before = {name: frame.variables.get(name) for path in paths for name in path}
        frame.merge(paths)
        is_settled = all(_settled(old, frame.variables.get(name)) for name, old in before.items())
        # An outer loop's later pass repeats an inner loop once, so that nesting costs little.
        if not frame.is_traced and any(each.is_later for each in compilation.rounds):
            break
        if is_settled and compilation.calls == calls:
            break
    if frame.returns > returns:
        state.fork()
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
