"""A size is computed through floats or numpy.

With dynamic shapes a size is a symbol. Integer arithmetic keeps it symbolic. `int(h * w / 4)` makes
an export pin the sizes or fail, and so does any `int()` of a size in non-strict export. `round`,
`math.floor` and `math.ceil` do the same through torch 2.5. numpy and `math.log` need the actual
number, and compile once for each size. `int(np.prod(shape))` splits the graph even when shapes are
fixed.

Use `//`, `(n + d - 1) // d` to round up, `math.prod`, or `-1` in `view`.
"""

import ast
from typing import TypeGuard

from dynlint.api import (
    Call,
    Pin,
    Problem,
    Rule,
    Trait,
    constant,
    pin_problem,
    scalar_with,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        b, n = x.shape
        return x.reshape(int(b * n / 4), 4)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        b, n = x.shape
        return x.reshape(b * n // 4, 4)
"""

rule = Rule("DYN501", "float-shape-math", __doc__, BAD, GOOD)
rule.offers("sizes.division", "sizes.product", "values.plain_numbers", "state.hoist")
rule.in_logs(
    cause="a size is computed through floats or NumPy",
    rewrite="keep sizes as ints: use //, math.prod, or -1 in the reshape",
    line=r"\b(?:np|numpy)\.(?:(?:prod|sqrt)\(.*(?:shape|size)|ceil\(|floor\()|\bint\((?:np|"
    r"numpy)\.(?:prod|sqrt)\(",
)

_ROUNDS = {
    "builtins.int": "truncated-size",
    "math.trunc": "truncated-size",
    "builtins.round": "rounded-size",
    "math.floor": "rounded-size",
    "math.ceil": "rounded-size",
}


@rule.on_call(*_ROUNDS, "builtins.float")
def rounded(call: Call) -> Problem | None:
    array, size = tensor_in(call.subject), scalar_with(call.subject, Trait.SIZE)
    because = (call.subject_node, array or call.subject)
    if array and array.traits & Trait.NUMPY and array.traits & (Trait.SIZE | Trait.CONSTANT):
        if not array.traits & Trait.CONSTANT:
            needs = "number-of-array"
        else:
            needs = "numpy-size" if array.traits & Trait.SIZE else "number-of-constant-array"
        advice = f"compute `{call.code(call.subject_node)}` with Python's numbers and `math`"
        return Problem("a number is computed through numpy", needs, advice, None, because)
    if size and size.type == "float" and call.name in _ROUNDS:
        message = "a size is computed through a float"
        return Problem(message, _ROUNDS[call.name], _advice(call), None, because)
    if size and size.type == "int" and call.name == "builtins.int":
        advice = f"drop the `int`: `{call.code(call.subject_node)}` is one already"
        return Problem("`int()` needs the actual size", "int-of-size", advice, None, because)
    return None


@rule.on(Pin)
def pinned(pin: Pin) -> Problem | None:
    return pin_problem(pin, rule)


def _has(operator: type[ast.operator], *roots: ast.AST) -> bool:
    return any(isinstance(node, operator) for root in roots for node in ast.walk(root))


def _is_division(node: ast.AST) -> TypeGuard[ast.BinOp]:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)


def _is_int(call: Call, node: ast.expr) -> bool:
    value = call.value_of(node)
    return getattr(value, "type", "") == "int" or type(constant(value)) is int


def _advice(call: Call) -> str:
    match call.subject_node:
        case ast.BinOp(left=a, op=ast.Div(), right=b) if _is_int(call, a) and _is_int(call, b):
            if call.name == "builtins.round":
                return f"round in integers: `(2 * n + d) // (2 * d)`, in place of `{call.code()}`"
            if call.name != "math.ceil":
                return f"divide in integers: `{call.code(ast.BinOp(a, ast.FloorDiv(), b))}`"
            whole = ast.BinOp(ast.BinOp(a, ast.Add(), b), ast.Sub(), ast.Constant(1))
            return f"round up in integers: `{call.code(ast.BinOp(whole, ast.FloorDiv(), b))}`"
        case ast.BinOp(left=a, op=ast.Div() | ast.Mult(), right=b) if not _has(ast.Div, a, b):
            factor = b if _is_int(call, a) else a
            if not _has(ast.Pow, factor) and not isinstance(factor, ast.Call):
                return (
                    f"`{call.code(factor)}` may not be an int: pass the size in, or keep "
                    f"`{call.code(factor)}` as a ratio of two ints and stay in integers"
                )
    roots = [each for each in ast.walk(call.node) if getattr(each, "attr", "") == "sqrt"]
    divisors = [each.right for each in ast.walk(call.node) if _is_division(each)]
    has_float_divisor = not all(_is_int(call, each) or _has(ast.Div, each) for each in divisors)
    if roots or has_float_divisor or _has(ast.Pow, call.node):
        return f"pass the size in from where it is known, in place of `{call.code()}`"
    return f"compute `{call.code()}` with `*` and `//` on ints, or let `view(-1, ...)` infer it"


@rule.on_call("math.log", "math.log2", "math.log10")
def logarithm(call: Call) -> Problem | None:
    size = scalar_with(call.subject, Trait.SIZE)
    if size is None:
        return None
    subject = call.code(call.subject_node)
    advice = f"take the logarithm in torch: `torch.full((), {subject}).log()`"
    message = f"`{call.callee}` needs the actual size"
    return Problem(message, "logarithm-of-size", advice, None, (call.subject_node, size))
