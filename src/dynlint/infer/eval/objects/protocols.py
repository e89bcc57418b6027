"""The last two steps that every one of Python's protocols shares.

Each protocol has one entry in the evaluator, which tries the kinds of value that it knows, then
`call_special`, and then `fall_through`. So an operation that nobody has thought about leaves a
gap, just as Dynamo refuses whatever its trackers have no method for.

    iterate              objects/iteration.as_sequence
    length               objects/iteration.length
    hash                 objects/hashing.note_key
    get, set attribute   objects/attributes.attribute, put, delete
    get, set item        expressions/subscripts.read, write, delete
    contains, compare    expressions/comparisons.contains, compare
    operators            expressions/operators.binary, unary
    format               expressions/formatting.as_text
    truth                expressions/conditions.test_truth
    enter                flow/contexts.execute_with
    raise                flow/exceptions.raise_concretely
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import PythonProtocol, Why
from dynlint.infer.domain.values import (
    UNMODELLED,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Unknown,
    Value,
    options_of,
)
from dynlint.infer.eval.objects import classes, containers, members
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame

_NOT_FOR_INPUTS: tuple[PythonProtocol, ...] = ("enter", "raise", "truth")


def call_special(
    frame: Frame, value: Value, name: str, node: ast.AST, *arguments: Value
) -> Value | None:
    """Calls a special method that the value's class defines in source, if there is one."""
    method = members.special_method(frame, value, name) if type(value) is Instance else None
    return method and frame.call(method, Arguments(list(arguments)), node)


def fall_through(
    frame: Frame, protocol: PythonProtocol, value: Value, node: ast.AST, operation: str = ""
) -> Value:
    """Leaves a gap unless the tables know the operation, and gives what is known of its result.

    `operation` is its column in those tables, where that says more than `protocol`.
    """
    cause = value if type(value) is Unknown else frame.unknown(Why.FORM, node)
    if cause.why == Why.INPUT and protocol not in _NOT_FOR_INPUTS:
        return cause.as_role()  # tensors and plain data take all the others
    if known := frame.library.apply(frame, operation or protocol, value, node):
        return known
    frame.leave_gap(node, protocol, cause)
    return cause.as_role() if cause is value else UNMODELLED


def check_operands(frame: Frame, protocol: PythonProtocol, node: ast.AST, *values: Value) -> None:
    """Falls through for each operand that is neither a tensor nor plain data."""
    for value in values if frame.is_traced else ():
        for option in options_of(value):
            if not isinstance(option, (Tensor, Const, Scalar, Seq, Dict)):
                fall_through(frame, protocol, option, node)


def is_opaque(value: Value) -> bool:
    """Whether it is an object of which only the table of operations can say anything."""
    return (type(value) is Unknown and bool(value.kind)) or (
        type(value) is External and "()" in value.name
    )


def change(
    frame: Frame, node: ast.AST, holder: ast.AST | None, old: Seq | Dict, new: Seq | Dict
) -> None:
    """Gives a container new contents. `holder` is the expression that named it."""
    if old.live or old.stored:  # no other container's age is known
        support.note_change(frame, node, old.born)
    if frame.is_traced and old.live and old.born < frame.state.calls.trace_began:
        for each in {*containers.values_in(new)} - {*containers.values_in(old)}:
            frame.library.check_leaving(frame, each, node)
    if type(old) is Dict and old.live and old.born < frame.state.calls.trace_began:
        frame.state.calls.changed_older_dict = True
    if type(old) is Dict and old.maker and type(new) is Dict and old.entries != new.entries:
        is_removal = len(new.entries) < len(old.entries)
        fall_through(frame, "delete-item" if is_removal else "set-item", old, node)
    frame.strategy.change(frame, holder, old, new)


def check_modelled(frame: Frame, operation: str, value: Value, node: ast.AST) -> None:
    """Judges an operation on a value whose result is modelled, though Dynamo may refuse it.

    A dict's view is a list here, for one. An operation that has no cell fails uncompiled too.
    """
    if type(value) is Instance:
        is_modelled = not value.is_module and (not value.cls or classes.builtin_base(value.cls))
    else:
        is_modelled = type(value) is Seq and value.maker
    if is_modelled and frame.is_traced:
        frame.library.apply(frame, operation, value, node)
