"""A tensor is turned into a numpy array in exported code.

`torch.compile` traces `.numpy()` and most of numpy. Non-strict export, the default from torch 2.8,
runs the code on fake tensors, which have no data to hand over.

Use torch's own operations.
"""

from dynlint.api import Call, Problem, Rule, Seq, Tensor, Trait, held_by, is_listed, tensor_in

BAD = """
import numpy as np
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.from_numpy(np.clip(x.detach().numpy(), -1, 1))
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.detach().clamp(-1, 1)
"""

rule = Rule("DYN107", "tensor-to-numpy", __doc__, BAD, GOOD)
rule.offers("values.round_trip")
rule.in_logs(
    cause="a tensor is converted to a NumPy array",
    rewrite="use the torch equivalent, or convert outside the compiled code",
    line=r"\.numpy\(|\b(?:np|numpy)\.(?:as)?array\(",
)

_CONVERTERS = ("numpy.array", "numpy.asarray")
_MAY_BE_REAL = Trait.NUMPY | Trait.CONSTANT | Trait.GUESSED | Trait.STATE


@rule.on_call("Tensor.numpy", *_CONVERTERS)
def check(call: Call) -> Problem | None:
    if not tensor_in(call.subject):
        return None
    advice = f"keep `{call.code(call.subject_node)}` a tensor and use torch's operations"
    # Even a constant's stand-in has no array to give.
    is_made_here = call.receiver and getattr(call.subject, "traits", 0) == Trait.CONSTANT
    because = None if is_made_here else (call.subject_node, call.subject)
    return Problem("numpy needs the tensor's data", "to-numpy", advice, None, because)


@rule.on_call(where=lambda name: name.startswith("numpy.") and name not in _CONVERTERS)
def computed(call: Call) -> Problem | None:
    """numpy hands a lone tensor's reductions, and `clip` and `round`, to its own methods."""
    short, given = call.name.removeprefix("numpy."), call.subject
    is_read = short not in ("clip", "round", "around") and is_listed(short, "numpy-elementwise")
    is_stacked = isinstance(given, Seq) and is_listed(short, "reductions")
    if call.frame.tracer not in ("export", "onnx") or not (is_read or is_stacked):
        return None
    if not any(type(each) is Tensor and not each.traits & _MAY_BE_REAL for each in held_by(given)):
        return None
    advice = f"use torch's own `{short}` on `{call.code(call.subject_node)}`"
    return Problem("numpy needs the tensor's data", "to-numpy", advice)
