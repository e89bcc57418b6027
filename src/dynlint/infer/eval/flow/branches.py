"""`if`, and the joining of paths. Each says whether control can go on."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.variables import Changes


def execute_if(frame: Frame, node: ast.If) -> bool:
    if frame.strategy.skips(frame, node):
        return True
    answer = frame.decide(node.test, "if")
    if answer is not None:
        body = node.body if answer else node.orelse
        return not body or frame.execute(body)
    state = frame.state
    mark, held, exits = frame.mark(), frame.conditions, frame.exits
    paths: list[Changes] = []
    surviving = held
    for holds, body in ((True, node.body), (False, node.orelse)):
        depth, left = state.fork(), frame.exits
        narrowing.assume(frame, node.test, holds)
        goes_on = not body or frame.execute(body[-1:] if _only_fails(frame, body) else body)
        state.rejoin(depth, goes_on or frame.exits > left)
        changes = frame.undo(mark)
        if goes_on:
            paths.append(changes)
            surviving = frame.conditions
        frame.conditions = held
    if len(paths) == 1 and frame.exits > exits:
        frame.conditions = surviving
    return _go_on(frame, paths, exits)


def _only_fails(frame: Frame, body: list[ast.stmt]) -> bool:
    """Whether a block only leads up to a `raise` that nothing catches, and so isn't traced."""
    if type(body[-1]) is not ast.Raise or frame.state.calls.catchers:
        return False
    return all(type(statement) in (ast.Expr, ast.Assign) for statement in body[:-1])


def _go_on(frame: Frame, paths: list[Changes], exits: int) -> bool:
    frame.merge(paths)
    if paths and frame.exits > exits:
        frame.state.fork()  # what follows may not run; the loop or the call rejoins
    return bool(paths)


def alternatives(frame: Frame, bodies: Sequence[Callable[[], bool]]) -> bool:
    mark, held, exits = frame.mark(), frame.conditions, frame.exits
    paths = []
    for body in bodies:
        depth, left = frame.state.fork(), frame.exits
        goes_on = body()
        frame.state.rejoin(depth, goes_on or frame.exits > left)
        changes = frame.undo(mark)
        frame.conditions = held
        if goes_on:
            paths.append(changes)
    return _go_on(frame, paths, exits)
