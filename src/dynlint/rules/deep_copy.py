"""`copy.deepcopy` in compiled code.

Dynamo can't deep-copy tensors or modules. From torch 2.12 it can deep-copy plain data.

Use `.clone()` for a tensor, `list(...)` or `dict(...)` for a container, and copy modules in
`__init__`.
"""

from dynlint.api import Call, Instance, Problem, Rule, holds_tensor, is_fixed, tensor_in

BAD = """
import copy

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return copy.deepcopy(x.detach()) + x
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.detach().clone() + x
"""

rule = Rule("DYN303", "deep-copy", __doc__, BAD, GOOD)
rule.offers("values.clone")
rule.in_logs(
    cause="copy.deepcopy cannot be traced",
    rewrite="copy tensors with .clone(), and copy modules and settings in __init__",
    line=r"\bdeepcopy\(",
)


@rule.on_call("copy.copy", "dataclasses.asdict", "dataclasses.astuple")
def copied(call: Call) -> Problem | None:
    subject = call.code(call.subject_node)
    if call.name == "copy.copy":
        is_module = isinstance(call.subject, Instance) and call.subject.is_module
        where = "in `__init__`" if is_fixed(call) else "before the call"
        advice = f"copy `{subject}` {where}"
        return Problem("a module is copied", "module-copy", advice) if is_module else None
    if not holds_tensor(call.subject):
        return None
    advice = f"read the fields of `{subject}` directly"
    return Problem(f"`{call.callee}` deep-copies tensors", "deep-copy-of-state", advice)


@rule.on_call("copy.deepcopy")
def check(call: Call) -> Problem:
    subject = call.code(call.subject_node)
    if tensor_in(call.subject):
        advice = f"write `{subject}.detach().clone()`"
    elif is_fixed(call):
        advice = f"copy `{subject}` in `__init__`, or rebuild it, cloning any tensors in it"
    else:
        advice = f"rebuild `{subject}`, cloning any tensors in it"
    needs = "deep-copy-of-state" if holds_tensor(call.subject) else "deep-copy-of-data"
    if tensor_in(call.subject):
        needs = "deep-copy-of-tensor"
    because = (call.subject_node, call.subject)
    return Problem("Dynamo can't trace this deep copy", needs, advice, None, because)
