"""Driving autograd from inside compiled code.

Dynamo traces the forward pass and derives the backward pass from it. `backward`, `autograd.grad`,
`retain_grad`, and changing whether a tensor requires a gradient all act on the autograd graph
itself.

Do these outside the compiled function. For a gradient that the model needs, `torch.func.grad`
traces. `Variable(t)` is `t.detach()`, which traces too.
"""

import ast

from dynlint.api import (
    Call,
    Instance,
    Problem,
    Rule,
    Scalar,
    Store,
    Trait,
    Value,
    Verdict,
    constant,
    is_fixed,
    is_graph_input,
    is_listed,
    receiver_code,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        x = x.detach().requires_grad_()
        return torch.autograd.grad(x.tanh().sum(), x)[0]
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.func.grad(lambda v: v.tanh().sum())(x)
"""

rule = Rule("DYN403", "autograd-call", __doc__, BAD, GOOD)
rule.offers("legacy.variable")
rule.in_logs(
    cause="autograd is driven from inside the compiled code",
    rewrite="call backward and set requires_grad in the caller, or use torch.func.grad",
    line=r"\.(?:backward|requires_grad_|retain_grad)\(|autograd\.grad\(|\.requires_grad\s*=[^=]",
)

_CALLS = {
    "Tensor.backward": ("backward", "return the loss, and call `{}` outside the compiled code"),
    "torch.autograd.backward": ("backward", "call `{}` outside the compiled code"),
    "torch.autograd.grad": ("autograd-grad", "use `torch.func.grad` or `vjp` in place of `{}`"),
    "Tensor.requires_grad_": ("requires-grad", "call `{}` before the compiled code"),
    "Module.requires_grad_": ("requires-grad", "call `{}` before the compiled code"),
    "Tensor.grad_fn": ("requires-grad", "test `requires_grad` in place of `{}`"),
    "Tensor.retain_grad": ("retain-grad", "return the tensor, and call `{}` outside"),
}


def _turns_gradients_on(call: Call) -> bool:
    """A call that changes nothing traces, and a parameter requires a gradient already."""
    tensor, asked = tensor_in(call.subject), call.arguments.get(0, "requires_grad")
    is_parameter = tensor is not None and tensor.traits & Trait.PARAMETER
    return not is_parameter and (asked is None or constant(asked) is True)


@rule.on_call(*_CALLS)
def called(call: Call) -> Problem | None:
    needs, advice = _CALLS[call.name]
    if call.name == "Tensor.requires_grad_" and not _turns_gradients_on(call):
        return None
    if needs == "autograd-grad" and is_graph_input(call, call.argument_node(1)):
        needs = "autograd-grad-of-input"
    return Problem(f"`{call.callee}` acts on the autograd graph", needs, advice.format(call.callee))


@rule.on_call(where=lambda name: is_listed(name, "factories"))
def made(call: Call) -> Problem | None:
    asked = call.arguments.keywords.get("requires_grad")
    if asked is None or not (constant(asked) is True or isinstance(asked, Scalar)):
        return None
    where = "in `__init__`" if is_fixed(call) else "before the call"
    advice = f"drop `requires_grad=` from `{call.callee}`, or make the tensor {where}"
    return Problem("a new tensor requires a gradient", "requires-grad", advice)


def _is_cast(value: Value) -> bool:
    match value.origin and value.origin[1]:
        case ast.Call(ast.Attribute(attr="to" | "type"), [ast.Attribute(attr="dtype")]):
            return True
        case ast.Call(ast.Attribute(attr="to"), keywords=keywords):
            return any(each.arg == "dtype" for each in keywords)
        case ast.Call(ast.Attribute(attr="half" | "bfloat16" | "double" | "type_as")):
            return True
    return False


@rule.on(Store)
def stored(store: Store) -> Problem | None:
    if isinstance(store.owner, Instance):
        return None
    if store.name == "requires_grad":
        advice = f"set `{store.code()}` before the compiled code, or use `.detach()`"
        return Problem("this changes whether a tensor requires a gradient", "requires-grad", advice)
    if store.name == "data" and tensor_in(store.owner):
        advice = f"write `{receiver_code(store, 'x')}.copy_(...)` under `torch.no_grad()`"
        if _is_cast(store.value):
            advice = "cast the tensor where it is used, and leave its `.data` alone"
            return Problem("this casts a tensor in place", "data-of-another-dtype", advice)
        return Problem("this swaps a tensor's data", "data-assignment", advice)
    return None


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    advice = f"use `torch.func`, or call `{call.callee}` outside the compiled code"
    if call.name.endswith(".Variable"):
        advice = f"write `.detach()` for `{call.callee}`, and ask for a gradient before the call"
    return Problem(f"`{call.callee}` acts on the autograd graph", verdict, advice)
