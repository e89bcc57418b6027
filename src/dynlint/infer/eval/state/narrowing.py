"""What is learnt about variables from a condition that holds, or doesn't."""

from __future__ import annotations

import ast

from dynlint.infer.domain.conditions import Condition
from dynlint.infer.domain.lattice import switch_of, truth, without_none
from dynlint.infer.domain.values import NONE, Const, OneOf, Scalar, Tensor, Trait, Value
from dynlint.infer.eval.state.frame import Frame

_MEANS_SAME = {ast.Is: True, ast.Eq: True, ast.IsNot: False, ast.NotEq: False}


def path_of(node: ast.AST) -> str | None:
    """The variable that stands for `name` or `name.attribute`."""
    if type(node) is ast.Name:
        return node.id
    if type(node) is ast.Attribute and type(node.value) is ast.Name:
        return f"{node.value.id}.{node.attr}"
    return None


def is_narrowed(frame: Frame, target: ast.expr) -> bool:
    return bool(frame.paths) and path_of(target) in frame.variables


def refine(frame: Frame, node: ast.AST, value: Value) -> None:
    if path := path_of(node):
        if "." in path:
            frame.paths.setdefault(path.partition(".")[0], set()).add(path)
        frame.set(path, value)


def assume(frame: Frame, test: ast.expr, holds: bool) -> None:
    """`test` must have been evaluated."""
    if type(test) is ast.UnaryOp and type(test.op) is ast.Not:
        assume(frame, test.operand, not holds)
        return
    if type(test) is ast.BoolOp:
        _assume_chain(frame, test, holds)
        return
    value = frame.value_of(test)
    if type(value) is not Const:
        _note_condition(frame, test, value, holds)
    if type(test) is ast.Compare:
        _assume_comparison(frame, test, holds)
    elif type(test) is ast.Call:
        frame.library.narrow(frame, test, holds)
    elif holds and type(value) is OneOf:
        refine(frame, test, without_none(value))


def _assume_chain(frame: Frame, chain: ast.BoolOp, holds: bool) -> None:
    if (type(chain.op) is ast.And) is holds:
        for operand in chain.values:
            assume(frame, operand, holds)
        return
    undecided = [each for each in chain.values if _known_truth(frame, each) is not (not holds)]
    if len(undecided) == 1:
        assume(frame, undecided[0], holds)
    elif not any(_known_truth(frame, each) is holds for each in undecided):
        frame.conditions += (Condition(chain, holds),)


def _known_truth(frame: Frame, test: ast.expr) -> bool | None:
    if type(test) is ast.UnaryOp and type(test.op) is ast.Not:
        inner = _known_truth(frame, test.operand)
        return None if inner is None else not inner
    return None if type(test) is ast.BoolOp else truth(frame.value_of(test))


def _note_condition(frame: Frame, test: ast.expr, value: Value, holds: bool) -> None:
    """Adds the test to the frame's conditions, unless it reads data, which no user chooses."""
    if switch := switch_of(value):
        is_off = bool(switch.default) is not holds
        frame.conditions += (Condition(test, holds, switch.name, is_off),)
    elif frame.is_traced and truth(value) is None:
        is_data = type(value) is Tensor or (type(value) is Scalar and value.traits & Trait.READ)
        frame.conditions += () if is_data else (Condition(test, holds),)


def _assume_comparison(frame: Frame, test: ast.Compare, holds: bool) -> None:
    op, right = test.ops[0], test.comparators[0]
    if type(op) not in _MEANS_SAME:
        return
    same = _MEANS_SAME[type(op)] is holds
    if frame.value_of(right) is NONE:
        value = frame.value_of(test.left)
        if same or type(value) is OneOf:
            refine(frame, test.left, NONE if same else without_none(value))
    elif type(test.left) is ast.Call:
        frame.library.narrow(frame, test, same)


def forget_assumptions(frame: Frame, mark: int) -> None:
    """Undo narrowing, but keep names that `:=` bound."""
    for name, value in frame.undo(mark).items():
        if name not in frame.variables and "." not in name:
            frame.set(name, value)
