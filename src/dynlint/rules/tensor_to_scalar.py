"""A tensor's value is read into Python.

`.item()`, `.tolist()`, `int`, `float`, `bool`, `math` functions and formatting all need the data,
which Dynamo doesn't have. It splits the graph there, and on a GPU the read also waits for the
device. Some of these reads are captured under `fullgraph=True` from torch 2.10, or with
`capture_scalar_outputs`.

Keep the value a tensor: torch's arithmetic takes 0-d tensors. Detach it if no gradient should flow,
and read it out after the compiled call.
"""

from dynlint.api import (
    Call,
    Format,
    Instance,
    Problem,
    Rule,
    Seq,
    Store,
    Tensor,
    Trait,
    Value,
    Verdict,
    held_by,
    is_fixed,
    purpose_of,
    scalar_with,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x / x.abs().max().item()
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x / x.abs().max().detach()
"""

rule = Rule("DYN102", "tensor-to-scalar", __doc__, BAD, GOOD)
rule.offers(
    "sizes.product",
    "reports.guard",
    "branches.plain_assert",
    "branches.async_assert",
    "branches.size_check",
    "branches.empty_mask",
    "branches.full_mask",
    "branches.select",
    "values.kept_tensor",
    "branches.named_read",
    "values.window",
    "state.hoist",
    "values.plain_numbers",
    "values.metric",
    "branches.disable",
)
rule.in_logs(
    cause="a tensor's value is read into Python",
    rewrite="keep the value as a tensor (detach it if no gradient should flow), or read it "
    "outside the compiled code",
    line=r"\.(?:item|tolist)\(|(?<![.\w])(?:int|float|bool|str|repr|round)\(|\bmath\.\w+\(|"
    r"""\bf["'].*\{|\.format\(""",
)

_FORMATS = {"f-string": "formatted-tensor", "format": "text-in-export", "%": "math-of-tensor"}
_BY_PURPOSE = {
    "check": "keep `{}` a tensor, and check it inside the graph with `torch._assert_async`",
    "report": "read `{}` under `if not torch.compiler.is_compiling():`",
    "exit": "keep `{}` a tensor, run every step, and keep the old values with `torch.where`",
    "effect": "make a one-off change before compiling; else keep `{}` a tensor, and pick the "
    "state's new or old value with `torch.where`",
    "choice": "keep `{}` a tensor, and pick with `torch.where` or `torch.cond`",
    "size": "`{}` decides a size: pass that in as a Python int, or keep the full size and mask",
    "index": "index with `{}` as a tensor of one element, after `torch.stack` for a list",
    "count": "`{}` decides how often a loop runs: pass that in, or run to a fixed limit and mask",
}
_OTHERWISE = "keep `{}` a tensor (detached, if need be) and read it after the call"


def _problem(call: Call, needs: str | Verdict, value: Value, advice: str = "") -> Problem:
    subject = call.code(call.subject_node)
    advice = advice or _BY_PURPOSE.get(purpose_of(call), _OTHERWISE).format(subject)
    what = f"`.{call.name.rpartition('.')[2]}()`" if call.receiver else f"`{call.callee}()`"
    message = f"{what} reads a tensor's value into Python"
    return Problem(message, needs, advice, None, (call.subject_node, value))


@rule.on_call("Tensor.item", "Tensor.tolist")
def method(call: Call) -> Problem:
    tensor = tensor_in(call.subject)
    assert tensor
    if call.name == "Tensor.tolist":
        needs = "list-of-floats" if tensor.dtype in ("float", "bool") else "list-of-integers"
    elif tensor.traits & Trait.NUMPY:
        needs = "array-item"
    elif tensor.traits & Trait.CONSTANT:
        needs = "constant-item"
    else:
        needs = "item"
    return _problem(call, needs, tensor)


@rule.on_call("builtins.int", "builtins.float", "builtins.bool", "builtins.str", "builtins.repr")
def conversion(call: Call) -> Problem | None:
    tensor = tensor_in(call.subject)
    if tensor is None:
        return None
    if call.name in ("builtins.str", "builtins.repr"):
        return _problem(call, "text-of-tensor", tensor)
    if tensor.traits & Trait.NUMPY:
        if tensor.traits & (Trait.SIZE | Trait.CONSTANT):
            return None  # float-shape-math has the cure
        if tensor.traits & Trait.STATE and not tensor.rank:
            return None  # a stored numpy scalar is taken as a constant
        where = "in `__init__`" if is_fixed(call) else "in torch"
        advice = f"compute `{call.code()}` {where}, or with Python numbers and `math`"
        return _problem(call, "number-of-array", tensor, advice)
    if call.name == "builtins.bool":
        return _problem(call, "bool-of-tensor", tensor)
    return _problem(call, "number-of-tensor", tensor)


@rule.on_call("math.*")
def math_function(call: Call) -> Problem | None:
    tensor = tensor_in(call.subject)
    if (
        tensor is None
        or (tensor.traits & Trait.STATE and tensor.traits & Trait.NUMPY)
        or call.name == "math.prod"
    ):
        return None
    name = call.name.removeprefix("math.")
    advice = f"use torch's own `{name}` on `{call.code(call.subject_node)}`"
    if tensor.traits & Trait.NUMPY:
        advice = f"compute `{call.code(call.subject_node)}` with `math` too"
    return _problem(call, "math-of-tensor", tensor, advice)


@rule.on(Format)
def formatted(text: Format) -> Problem | None:
    tensor = tensor_in(text.value)
    if tensor is None or tensor.traits & Trait.NUMPY:
        return None
    advice = f"return `{text.code()}`, and format it outside the compiled code"
    message = "formatting reads a tensor's value"
    return Problem(message, _FORMATS[text.style], advice, None, (text.node, tensor))


@rule.on_call("torch.tensor", "torch.as_tensor", "Tensor.new_tensor")
def gathered(call: Call) -> Problem | None:
    rows = held_by(call.arguments.first) if isinstance(call.arguments.first, Seq) else []
    tensor = next((each for row in rows for each in held_by(row) if isinstance(each, Tensor)), None)
    if tensor is None:
        return None
    advice = f"build `{call.code(call.argument_node(0))}` with `torch.stack`"
    return _problem(call, "to-numpy", tensor, advice)


@rule.on(Store)
def stored(store: Store) -> Problem | None:
    if isinstance(store.owner, Instance) and scalar_with(store.value, Trait.READ):
        advice = f"return the tensor, and set `{store.code()}` outside the exported code"
        return Problem("a number read from a tensor is kept on the module", "stored-number", advice)
    return None


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    advice = f"use the elementwise form of `{call.callee}` and `.all()`, and keep it a tensor"
    return _problem(call, verdict, call.subject, advice)
