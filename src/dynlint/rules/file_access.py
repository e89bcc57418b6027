"""Reading or writing files in compiled code.

Dynamo can't trace the file system. Load what the model needs in `__init__`, and save results after
the compiled call returns.
"""

from dynlint.api import Call, Problem, Rule, Verdict, is_fixed

BAD = """
import os

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * 2 if os.path.exists("double") else x
"""
GOOD = """
import os

import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.double_it = os.path.exists("double")

    def forward(self, x):
        return x * 2 if self.double_it else x
"""

rule = Rule("DYN203", "file-access", __doc__, BAD, GOOD)
rule.in_logs(
    cause="files cannot be read or written in a graph",
    rewrite="load in __init__ and save in the caller",
    line=r"(?<![.\w])open\(|\b(?:torch|np|numpy)\.(?:save|load)\w*\(|\.(?:read|write)_(?:text|"
    r"bytes)\(",
)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    when = "in `__init__`, or after the call" if is_fixed(call) else "before or after the call"
    return Problem(f"`{call.callee}` uses the file system", verdict, f"do `{call.code()}` {when}")
