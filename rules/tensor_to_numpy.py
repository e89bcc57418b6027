"""A tensor is turned into a numpy array in exported code.

`torch.compile` traces `.numpy()` and most of numpy. Non-strict export, the default from torch 2.8,
runs the code on fake tensors, which have no data to hand over.

Use torch's own operations.
"""

from dynlint.api import Call, Problem, Rule, tensor_in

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


@rule.on_call("Tensor.numpy", "numpy.array", "numpy.asarray")
def check(call: Call) -> Problem | None:
    if not tensor_in(call.subject):
        return None
    advice = f"keep `{call.code(call.subject_node)}` a tensor and use torch's operations"
    because = (call.subject_node, call.subject)
    return Problem("numpy needs the tensor's data", "to-numpy", advice, None, because)
