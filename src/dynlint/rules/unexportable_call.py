"""torch code that runs and compiles, but that non-strict export refuses.

Non-strict export, the default from torch 2.8, records the operations on fake tensors. It can't see
where a tensor's `.data` came from, and ends with "We found a fake tensor in the exported program
constant's list". `shape_as_tensor` has no data to give. A fake parameter lacks the attributes that
your code put on the real one.

Use `.detach()` in place of `.data`, or change state under `torch.no_grad()`. Read sizes from
`.shape`.
"""

from dynlint.api import (
    Call,
    Problem,
    Rule,
    is_data_used,
    parse_verdict,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x / x.data.abs().max()
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x / x.detach().abs().max()
"""

rule = Rule("DYN602", "unexportable-call", __doc__, BAD, GOOD)
rule.in_logs(
    cause="non-strict export cannot record this",
    rewrite="use .detach() in place of .data, and .shape in place of shape_as_tensor",
    line=r"\.data\b|shape_as_tensor",
)

_UNRECORDED = parse_verdict({"compile": "none", "export": ">=2.10"})
_WITHOUT_DATA = parse_verdict({"compile": "none", "export": ">=2.8"})


@rule.on_call("Tensor.data")
def data(read: Call) -> Problem | None:
    if read.frame.tracer not in ("export", "onnx") or not is_data_used(read):
        return None
    advice = f"use `.detach()` in `{read.code()}`, or change the tensor under `torch.no_grad()`"
    return Problem("`.data` gives a tensor that export doesn't track", _UNRECORDED, advice)


@rule.on_call("torch._shape_as_tensor", "torch.onnx.operators.shape_as_tensor")
def shape(call: Call) -> Problem | None:
    if call.frame.tracer not in ("export", "onnx"):
        return None
    advice = f"read `{call.code(call.subject_node)}.shape`"
    return Problem(f"`{call.callee}` writes sizes into real data", _WITHOUT_DATA, advice)


@rule.on_call("parameter attribute")
def attribute(read: Call) -> Problem:
    advice = f"keep `{read.code()}` on the module, and not on its parameter"
    return Problem("export's stand-in for a parameter lacks this attribute", _WITHOUT_DATA, advice)
