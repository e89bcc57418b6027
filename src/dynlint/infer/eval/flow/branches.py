"""`if`, `match`, and the joining of paths. Each says whether control can go on."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from dynlint.infer.domain.conditions import Condition
from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.values import UNTRACKED, Const, Seq, Value, tensor_in
from dynlint.infer.eval.expressions import comparisons, conditions
from dynlint.infer.eval.objects import shortcuts
from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.variables import Changes


def execute_if(frame: Frame, node: ast.If) -> bool:
    if frame.tracer == "eager" and not frame.exact and shortcuts.only_complains(node):
        return True
    answer = frame.decide(node.test, "if")
    if answer is not None:
        body = node.body if answer else node.orelse
        return not body or frame.execute(body)
    world = frame.world
    mark, held, exits = frame.mark(), frame.conditions, frame.exits
    paths: list[Changes] = []
    surviving = held
    for holds, body in ((True, node.body), (False, node.orelse)):
        depth, left = world.fork(), frame.exits
        narrowing.assume(frame, node.test, holds)
        goes_on = not body or frame.execute(body[-1:] if _only_fails(body) else body)
        world.rejoin(depth, goes_on or frame.exits > left)
        changes = frame.undo(mark)
        if goes_on:
            paths.append(changes)
            surviving = frame.conditions
        frame.conditions = held
    if len(paths) == 1 and frame.exits > exits:
        frame.conditions = surviving
    return _go_on(frame, paths, exits)


def _only_fails(body: list[ast.stmt]) -> bool:
    """What leads up to a `raise` is off the traced path, like the `raise` itself."""
    if type(body[-1]) is not ast.Raise:
        return False
    return all(type(statement) in (ast.Expr, ast.Assign) for statement in body[:-1])


def _go_on(frame: Frame, paths: list[Changes], exits: int) -> bool:
    frame.merge(paths)
    if frame.exact and paths and frame.exits > exits:
        frame.world.fork()  # what follows may not run; the loop or the call rejoins
    return bool(paths)


def alternatives(frame: Frame, bodies: Sequence[Callable[[], bool]]) -> bool:
    mark, held, exits = frame.mark(), frame.conditions, frame.exits
    paths = []
    for body in bodies:
        depth, left = frame.world.fork(), frame.exits
        goes_on = body()
        frame.world.rejoin(depth, goes_on or frame.exits > left)
        changes = frame.undo(mark)
        frame.conditions = held
        if goes_on:
            paths.append(changes)
    return _go_on(frame, paths, exits)


def execute_match(frame: Frame, node: ast.Match) -> bool:
    subject = frame.evaluate(node.subject)
    patterns = [inner for case in node.cases for inner in ast.walk(case.pattern)]
    if any(isinstance(pattern, ast.MatchValue) for pattern in patterns):
        frame.doubt(node.subject, "branch", subject)
        if tensor := tensor_in(subject):
            frame.emit(Branch(node.subject, "match", node.subject, tensor))
    for pattern in patterns:
        if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
            frame.set(name, UNTRACKED)

    def run(case: ast.match_case, is_certain: bool) -> bool:
        _capture(frame, case.pattern, subject)
        if isinstance(case.pattern, (ast.MatchClass, ast.MatchSequence, ast.MatchMapping)):
            narrowing.refine(frame, node.subject, UNTRACKED)
        frame.conditions += () if is_certain else (Condition(node.subject, True, "which"),)
        if case.guard and conditions.decide_and_assume(frame, case.guard) is False:
            return False
        return frame.execute(case.body)

    bodies: list[Callable[[], bool]] = []
    for case in node.cases:
        answer = _matches(frame, case.pattern, subject)
        if answer and not case.guard and frame.exact:
            if not bodies:
                return run(case, True)
            return alternatives(frame, [*bodies, lambda: run(case, False)])  # noqa: B023
        if answer is not False:
            bodies.append(lambda case=case: run(case, False))  # type: ignore[misc]
    return alternatives(frame, [*bodies, lambda: True])


def _matches(frame: Frame, pattern: ast.pattern, subject: Value) -> bool | None:
    match pattern:
        case ast.MatchValue(value=value) if type(subject) is Const:
            wanted = frame.evaluate(value)
            return comparisons.equal(subject, wanted) if type(wanted) is Const else None
        case ast.MatchSingleton(value=value) if type(subject) is Const:
            return subject.value is value
        case ast.MatchOr(patterns=patterns):
            answers = {_matches(frame, each, subject) for each in patterns}
            return True if True in answers else None if None in answers else False
        case ast.MatchAs(pattern=None):
            return True
    return None


def _capture(frame: Frame, pattern: ast.pattern, value: Value) -> None:
    if isinstance(pattern, ast.MatchAs) and pattern.name and not pattern.pattern:
        frame.set(pattern.name, value)
    elif isinstance(pattern, ast.MatchSequence) and type(value) is Seq:
        for inner, item in zip(pattern.patterns, value.items, strict=False):
            if isinstance(inner, ast.MatchStar):
                break
            _capture(frame, inner, item)
