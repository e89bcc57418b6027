"""A numpy or SciPy call that Dynamo can't trace.

Dynamo turns much of numpy into torch operations, but not all of it, and none of SciPy.

Use torch's equivalent, or compute the array in `__init__` and register it as a buffer. If neither
will do, wrap the call in a `torch.library.custom_op`.
"""

from dynlint.api import Call, Problem, Rule, Verdict, is_fixed

BAD = """
import numpy as np
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * torch.from_numpy(np.interp(np.arange(4), [0, 3], [1.0, 0.1]))
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * torch.linspace(1.0, 0.1, 4)
"""

rule = Rule("DYN305", "untraceable-numpy", __doc__, BAD, GOOD)
rule.offers(
    "state.hoist", "values.round_trip", "values.plain_numbers", "legacy.limits", "values.custom_op"
)
rule.in_logs(
    cause="Dynamo has no translation of this NumPy or SciPy call",
    rewrite="use the torch equivalent, or compute it in __init__ and keep it as a buffer",
    line=r"(?<![.\w])(?:np|numpy|scipy)(?:\.\w+)+\(",
)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    otherwise = (
        "compute it in `__init__`" if is_fixed(call) else "wrap it in a `torch.library.custom_op`"
    )
    advice = f"replace `{call.callee}` with torch operations, or {otherwise}"
    return Problem(f"Dynamo can't trace `{call.callee}`", verdict, advice)
