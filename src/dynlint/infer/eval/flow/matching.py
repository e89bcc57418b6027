"""`match` statements."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterable
from functools import partial

from dynlint.infer.domain.conditions import Condition
from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.values import (
    UNTRACKED,
    Arguments,
    Const,
    Dict,
    External,
    Seq,
    Tensor,
    Value,
    tensor_in,
)
from dynlint.infer.eval.expressions import comparisons, conditions
from dynlint.infer.eval.flow import branches
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.frame import Frame


def execute_match(frame: Frame, node: ast.Match) -> bool:
    subject = frame.evaluate(node.subject)
    patterns = [inner for case in node.cases for inner in ast.walk(case.pattern)]
    if any(isinstance(pattern, ast.MatchValue) for pattern in patterns):
        frame.leave_gap(node.subject, "truth", subject)
        if tensor := tensor_in(subject):
            frame.emit(Branch(node.subject, "match", node.subject, tensor))
    for pattern in patterns:
        match pattern:
            case (
                ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                frame.set(name, UNTRACKED)

    def run(case: ast.match_case, captured: dict[str, Value], is_certain: bool) -> bool:
        for name, value in captured.items():
            frame.set(name, value)
        is_typed = isinstance(case.pattern, (ast.MatchClass, ast.MatchSequence, ast.MatchMapping))
        if is_typed and not is_certain:
            narrowing.refine(frame, node.subject, UNTRACKED)
        frame.conditions += () if is_certain else (Condition(node.subject, True, "which"),)
        if case.guard and conditions.decide_and_assume(frame, case.guard) is False:
            return False
        return frame.execute(case.body)

    bodies: list[Callable[[], bool]] = []
    for case in node.cases:
        captured: dict[str, Value] = {}
        answer = _matches(frame, case.pattern, subject, captured)
        if answer and not case.guard and not bodies:
            return run(case, captured, True)
        if answer is not False:
            bodies.append(partial(run, case, captured, False))
        if answer and not case.guard:
            return branches.alternatives(frame, bodies)
    return branches.alternatives(frame, [*bodies, lambda: True])


def _matches(
    frame: Frame, pattern: ast.pattern, subject: Value, captured: dict[str, Value]
) -> bool | None:
    """Adds the names that the pattern binds to `captured`."""

    def all_match(pairs: Iterable[tuple[ast.pattern, Value]]) -> bool | None:
        answers = {_matches(frame, inner, value, captured) for inner, value in pairs}
        return False if False in answers else None if None in answers else True

    match pattern:
        case ast.MatchValue(value):
            wanted = frame.evaluate(value)
            return comparisons.equal(subject, wanted) if type(subject) is Const else None
        case ast.MatchSingleton(value):
            return subject.value is value if type(subject) is Const else None
        case ast.MatchOr(patterns):
            answers = {_matches(frame, each, subject, captured) for each in patterns}
            return True if True in answers else None if None in answers else False
        case ast.MatchAs(inner, name):
            captured.update({name: subject} if name else {})
            return _matches(frame, inner, subject, captured) if inner else True
        case ast.MatchSequence(patterns) if type(subject) is Seq:
            leading = [*itertools.takewhile(lambda each: type(each) is not ast.MatchStar, patterns)]
            answer = all_match(zip(leading, subject.items, strict=False))
            if not subject.is_complete or len(leading) < len(patterns):
                return None
            return answer if len(patterns) == len(subject.items) else False
        case ast.MatchSequence() if isinstance(subject, (Dict, Tensor)):
            return False
        case ast.MatchMapping() if isinstance(subject, (Seq, Tensor)):
            return False
        case ast.MatchMapping(keys, patterns) if type(subject) is Dict:
            wanted_keys = [frame.evaluate(each) for each in keys]
            are_there = {containers.has_key(subject, each) for each in wanted_keys}
            values = [containers.entry(subject, each) for each in wanted_keys]
            answer = False not in are_there and all_match(zip(patterns, values, strict=True))
            return None if answer and None in are_there else answer
        case ast.MatchClass(cls, patterns, fields, keywords):
            given = Arguments([subject, frame.evaluate(cls)])
            answer = truth(frame.call(External("builtins.isinstance"), given, pattern))
            if not answer or patterns:
                return None if answer else answer
            values = [frame.attribute(subject, each, pattern) for each in fields]
            return all_match(zip(keywords, values, strict=True))
    return False if type(subject) is Const else None
