"""Tells numbers, settings and tensors apart, from values and from how they are written.

There are three strengths of evidence for a tensor. `is_tensor` takes the calls that were seen.
`is_used_as_tensor` asks the function itself, whoever calls it. `is_certainly_tensor` takes only an
annotation or a result of torch's, and is the only one on which a safe rewrite may rest.
"""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.facts import Const, Trait, Unknown, scalar_with, tensor_uses
from dynlint.rewrite.kit.syntax import literal
from dynlint.rewrite.proof.calls import layer_kind, operation
from dynlint.source.syntax.nodes import children
from dynlint.torchdb import operators as ops
from dynlint.torchdb.tables import return_kinds

_MOST_STEPS = 8
_GIVE_TENSORS = (ops.PURE | ops.NEW) - ops.GIVE_NO_TENSOR
_KINDS_OF_TENSOR = ("same", "promote", "count", "tensor", "bool", "int", "float")
_TYPE_TESTS = ("builtins.isinstance", "builtins.hasattr", "builtins.type", "torch.is_tensor")

Evidence = Literal["proof", "use", "callers"]


def is_number(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    if body.number_type(node):
        return True
    match node:
        case ast.Constant(value=int() | float()):
            return True
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return is_number(body, operand, steps)
        case ast.BinOp(left=left, right=right):
            return is_number(body, left, steps) and is_number(body, right, steps)
        case ast.Attribute(value=ast.Call() as limits):
            return body.callee(limits) in ("torch.finfo", "torch.iinfo")
        case ast.Attribute():
            return body.meaning(node) in ("math.inf", "torch.inf", "math.pi", "torch.pi")
        case ast.Name() if steps and (given := body.scope.definition(node)):
            return is_number(body, given, steps - 1)
    return False


def is_read(body: Body, node: ast.AST) -> bool:
    """Whether an expression is a number that was read from a tensor or drawn at random."""
    return scalar_with(body.value(node), Trait.READ | Trait.RANDOM) is not None


def is_setting(body: Body, node: ast.AST) -> bool:
    """Whether an expression is an attribute of the model, of unknown type."""
    holder = node
    while isinstance(holder, ast.Attribute):
        holder = holder.value
    return holder is not node and body.is_self(holder) and isinstance(body.value(node), Unknown)


def settings_in(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> list[ast.AST] | None:
    """The settings that must be numbers for an expression to be one; None if that would not do."""
    if is_number(body, node):
        return []
    if is_setting(body, node):
        return [node]
    match node:
        case ast.BinOp(left=left, right=right):
            parts = [left, right]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            parts = [operand]
        case ast.Name() if steps and (given := body.scope.definition(node)):
            parts, steps = [given], steps - 1
        case _:
            return None
    found = [settings_in(body, part, steps) for part in parts]
    return None if None in found else [each for some in found for each in some or []]


def reads_no_input(
    body: Body, node: ast.AST, steps: int = _MOST_STEPS, trusts_constants: bool = False
) -> bool:
    """Whether an expression comes only from literals, globals and the model's attributes.

    `trusts_constants` also takes a parameter for which this call passes a constant.
    """
    if body.tensor(node) and not (trusts_constants and isinstance(node, ast.Call | ast.BinOp)):
        return False
    match node:
        case ast.Attribute(value=ast.Call() as limits) if is_number(body, node):
            return body.callee(limits) in ("torch.finfo", "torch.iinfo")
        case ast.Name(id=name):
            if body.is_self(node) or body.is_global(name) or body.meaning(node):
                return True
            if given := body.scope.definition(node):
                return bool(steps) and reads_no_input(body, given, steps - 1, trusts_constants)
            return trusts_constants and isinstance(body.value(node), Const)
    return all(reads_no_input(body, part, steps, trusts_constants) for part in children(node))


def is_tensor(body: Body, node: ast.AST) -> bool:
    """Whether an expression is a dense tensor in the calls that were seen, or by its spelling."""
    return _is_tensor(body, node, "callers", _MOST_STEPS)


def is_used_as_tensor(body: Body, node: ast.AST) -> bool:
    return _is_tensor(body, node, "use", _MOST_STEPS)


def is_certainly_tensor(body: Body, node: ast.AST) -> bool:
    return _is_tensor(body, node, "proof", _MOST_STEPS)


def _is_tensor(body: Body, node: ast.AST, evidence: Evidence, steps: int) -> bool:
    is_seen, is_unknown = body.tensor(node) is not None, isinstance(body.value(node), Unknown)
    if not is_unknown and (evidence == "callers" or not is_seen):
        return is_seen
    parts: list[ast.expr] = []
    match node:
        case ast.Name(id=name) if given := body.scope.definition(node):
            return bool(steps) and _is_tensor(body, given, evidence, steps - 1)
        case ast.Name(id=name) if parameter := body.scope.parameter(name):
            is_rebound = body.scope.version(name, node) is not body.function
            return not (is_rebound and evidence == "proof") and _is_given(body, parameter, evidence)
        case ast.Attribute(value=owner, attr="data" | "T") | ast.Subscript(value=owner):
            parts = [owner]
        case ast.Attribute(value=owner):
            return is_seen and (evidence != "proof" or body.is_self(owner))
        case ast.Compare(ops=[ast.In() | ast.NotIn() | ast.Is() | ast.IsNot()]):
            return False
        case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
            parts = [left, right]
        case ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=operand):
            parts = [operand]
        case ast.Call():
            name, operands, _ = operation(body, node)
            if return_kinds().get(body.callee(node)) in _KINDS_OF_TENSOR:
                return True
            if name not in _GIVE_TENSORS:
                return bool(layer_kind(body, node))
            if body.callee(node) or (is_seen and evidence != "proof"):
                return True
            parts = [operands[0]]
    return any(_is_tensor(body, part, evidence, steps) for part in parts)


def _is_given(body: Body, parameter: ast.arg, evidence: Evidence) -> bool:
    """Whether the function takes a tensor for a parameter."""
    if parameter.annotation:
        is_tensor = body.meaning(parameter.annotation) in ("torch.Tensor", "torch.FloatTensor")
        return is_tensor and (evidence != "proof" or not _may_be_other(body, parameter))
    use = tensor_uses(body.module, body.function).get(parameter.arg)
    if use is None or evidence == "proof":
        return False
    return evidence == "callers" or body.scope.always_runs(use)


def _may_be_other(body: Body, parameter: ast.arg) -> bool:
    """Whether a default or a test shows that an annotation leaves something out."""
    given = body.function.args
    required = [*given.posonlyargs, *given.args][: -len(given.defaults) or None]
    users = [body.parent(read) for read in body.scope.reads_of_parameter(parameter.arg)]
    return parameter not in required or any(
        body.callee(user) in _TYPE_TESTS
        or (isinstance(user, ast.Compare) and isinstance(user.ops[0], ast.Is | ast.IsNot))
        for user in users
    )


def is_not_negative(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    if isinstance(node, ast.Name) and steps and (given := body.scope.definition(node)):
        return is_not_negative(body, given, steps - 1)
    name, operands, _ = operation(body, node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        name, operands = "pow", (node.left, node.right)
    if name == "pow":
        return [literal(each) for each in operands[1:]] == [2]
    if name in ("clamp", "clamp_min", "clip") and (low := operation(body, node).argument(1, "min")):
        return is_not_negative(body, low, steps) and not operation(body, node).argument(2, "max")
    if name in ("sum", "mean") and operands:
        return is_not_negative(body, operands[0], steps)
    match node:
        case ast.BinOp(left=ast.Constant(value=int() | float() as top), op=ast.Sub(), right=part):
            return top >= 1 and _is_probability(body, part, steps)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return is_not_negative(body, left, steps) and is_not_negative(body, right, steps)
        case ast.Constant(value=int() | float()):
            return True
    return name in ops.NEVER_NEGATIVE


def _is_probability(body: Body, node: ast.AST, steps: int) -> bool:
    if isinstance(node, ast.Name) and steps and (given := body.scope.definition(node)):
        return _is_probability(body, given, steps - 1)
    return operation(body, node).name in ("sigmoid", "softmax")
