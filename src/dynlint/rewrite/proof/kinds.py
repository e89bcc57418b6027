"""Tells numbers, settings and tensors apart, from values and from how they are written."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Const, Trait, Unknown, scalar_with
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import layer_kind, operation
from dynlint.source.syntax.nodes import children
from dynlint.torchdb.tables import names

_MOST_STEPS = 8
_GIVE_TENSORS = (ops.PURE | ops.NEW) - ops.GIVE_NO_TENSOR
_TORCH_ONLY = ops.words("""
    clamp clone contiguous cpu detach dim expand expand_as float long masked_fill new_zeros numel
    permute relu requires_grad sigmoid softmax tanh type_as unsqueeze
""")
"""Attributes that no numpy array has."""
_NOT_NEGATIVE = ops.words("""
    abs square relu norm var exp sqrt sigmoid softmax softplus count_nonzero
""")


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
    """Whether it is a number that was read from a tensor or drawn at random."""
    return scalar_with(body.value(node), Trait.READ | Trait.RANDOM) is not None


def is_setting(body: Body, node: ast.AST) -> bool:
    """Whether it is an attribute of the model, of unknown type."""
    holder = node
    while isinstance(holder, ast.Attribute):
        holder = holder.value
    return holder is not node and body.is_self(holder) and isinstance(body.value(node), Unknown)


def settings_in(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> list[ast.AST] | None:
    """The settings that must be numbers for it to be one; None if that would not do."""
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


def is_settled(
    body: Body, node: ast.AST, steps: int = _MOST_STEPS, trusts_constants: bool = False
) -> bool:
    """Whether it comes from literals, globals and the model's attributes, and from no input.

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
                return bool(steps) and is_settled(body, given, steps - 1, trusts_constants)
            return trusts_constants and isinstance(body.value(node), Const)
    return all(is_settled(body, part, steps, trusts_constants) for part in children(node))


def is_tensor(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether it is a dense tensor: in the calls that were seen, or by how it is written."""
    if isinstance(body.value(node), Unknown):
        return shows_tensor(body, node, steps, trusts_callers=True)
    return body.tensor(node) is not None


def shows_tensor(
    body: Body, node: ast.AST, steps: int = _MOST_STEPS, trusts_callers: bool = False
) -> bool:
    """Whether the function itself shows a tensor there, and not just what its callers pass."""
    if not (body.tensor(node) or isinstance(body.value(node), Unknown)):
        return False
    shows = is_tensor if trusts_callers else shows_tensor
    match node:
        case ast.Name(id=name):
            if given := body.scope.definition(node):
                return bool(steps) and shows(body, given, steps - 1)
            parameter = body.scope.parameter(name)
            if parameter and parameter.annotation:
                return body.meaning(parameter.annotation) in ("torch.Tensor", "torch.FloatTensor")
            if parameter:
                return _is_used_as_tensor(body, name, or_array=trusts_callers)
        case ast.Attribute(value=owner, attr=name):
            return shows(body, owner, steps) if name in ("data", "T") else bool(body.tensor(node))
        case ast.Subscript(value=whole):
            return shows(body, whole, steps)
        case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
            is_test = isinstance(
                getattr(node, "ops", [None])[0], ast.In | ast.NotIn | ast.Is | ast.IsNot
            )
            return not is_test and (shows(body, left, steps) or shows(body, right, steps))
        case ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=operand):
            return shows(body, operand, steps)
        case ast.Call():
            name, operands, _ = operation(body, node)
            if name in _GIVE_TENSORS:
                return bool(body.callee(node) or body.tensor(node)) or shows(
                    body, operands[0], steps
                )
            return bool(layer_kind(body, node))
    return False


def _is_used_as_tensor(body: Body, parameter: str, or_array: bool) -> bool:
    key = ("used as a tensor", parameter, or_array)
    if key not in body.memo:
        marks = names("tensor-attributes") | _TORCH_ONLY if or_array else _TORCH_ONLY
        body.memo[key] = any(
            getattr(body.parent(read), "attr", "") in marks or _is_given_to_torch(body, read)
            for read in body.scope.reads_of_parameter(parameter)
        )
    return bool(body.memo[key])


def _is_given_to_torch(body: Body, read: ast.Name) -> bool:
    user = body.parent(read)
    name, operands, _ = operation(body, user)
    takes_tensors = name in ops.ELEMENTWISE | ops.REDUCTIONS and operands[:1] == (read,)
    return takes_tensors or bool(layer_kind(body, user))


def is_positive(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether every element is kept away from zero by a constant, as in `x.square() + eps`."""
    match node:
        case ast.Constant(value=int() | float() as value):
            return value > 0
        case ast.Name() if steps and (given := body.scope.definition(node)):
            return is_positive(body, given, steps - 1)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return any(
                is_positive(body, one, steps) and is_not_negative(body, other, steps)
                for one, other in ((left, right), (right, left))
            )
    called = operation(body, node)
    if called.name in ("clamp", "clamp_min", "clip") and not called.argument(2, "max"):
        return is_positive(body, called.argument(1, "min") or ast.Pass(), steps)
    return called.name == "sqrt" and is_positive(body, called.operands[0], steps)


def is_not_negative(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    if isinstance(node, ast.Name) and steps and (given := body.scope.definition(node)):
        return is_not_negative(body, given, steps - 1)
    name, operands, _ = operation(body, node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        name, operands = "pow", (node.left, node.right)
    if name == "pow":
        return [getattr(each, "value", 0) for each in operands[1:]] == [2]
    if name in ("sum", "mean") and operands:
        return is_not_negative(body, operands[0], steps)
    match node:
        case ast.BinOp(left=ast.Constant(value=int() | float() as top), op=ast.Sub(), right=part):
            return top >= 1 and _is_probability(body, part, steps)
    return name in _NOT_NEGATIVE or is_positive(body, node, steps)


def _is_probability(body: Body, node: ast.AST, steps: int) -> bool:
    if isinstance(node, ast.Name) and steps and (given := body.scope.definition(node)):
        return _is_probability(body, given, steps - 1)
    return operation(body, node).name in ("sigmoid", "softmax")
