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
    Instance,
    Scalar,
    Seq,
    Tensor,
    Unknown,
    Value,
    options_of,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame

_NOT_FOR_INPUTS: tuple[PythonProtocol, ...] = ("enter", "raise", "truth")


def call_special(
    frame: Frame, value: Value, name: str, node: ast.AST, *arguments: Value
) -> Value | None:
    """Calls a special method that the value's class defines in source, if there is one."""
    method = members.special_method(frame, value, name) if type(value) is Instance else None
    return method and frame.call(method, Arguments(list(arguments)), node)


def fall_through(frame: Frame, protocol: PythonProtocol, value: Value, node: ast.AST) -> Unknown:
    """Leaves a gap unless the operation is known to trace, and gives its unknown result."""
    cause = value if type(value) is Unknown else frame.unknown(Why.FORM, node)
    if not frame.is_traced:
        return cause.as_role() if cause is value else UNMODELLED
    if cause.why == Why.INPUT and protocol not in _NOT_FOR_INPUTS:
        return cause.as_role()  # tensors and plain data take all the others
    if not frame.library.supports(frame, protocol, value, node):
        frame.leave_gap(node, protocol, cause)
    return cause.as_role() if cause is value else UNMODELLED


def check_operands(frame: Frame, protocol: PythonProtocol, node: ast.AST, *values: Value) -> None:
    """Falls through for each operand that is neither a tensor nor plain data."""
    for value in values if frame.is_traced else ():
        for option in options_of(value):
            if not isinstance(option, (Tensor, Const, Scalar, Seq, Dict)):
                fall_through(frame, protocol, option, node)
