"""An exported program is given, or returns, an object that export can't take apart.

Inputs and outputs may be tensors, numbers, strings and `None`, held in tuples, lists, dicts and
named tuples. A dataclass or another class must be registered first. Distributions, modules,
functions, sets, iterators, devices and numpy arrays are refused.

Return the tensors themselves, or call `torch.export.register_dataclass`.
"""

from dynlint.api import (
    Construct,
    External,
    Instance,
    Problem,
    Rule,
    Seq,
    Tensor,
    Value,
    parse_verdict,
)

BAD = """
import dataclasses

import torch


@dataclasses.dataclass
class Output:
    logits: torch.Tensor


class Model(torch.nn.Module):
    def forward(self, x):
        return Output(x.relu())
"""

GOOD = """
import typing

import torch


class Output(typing.NamedTuple):
    logits: torch.Tensor


class Model(torch.nn.Module):
    def forward(self, x):
        return Output(x.relu())
"""

rule = Rule("DYN601", "unregistered-type", __doc__, BAD, GOOD)
rule.offers("state.dataclass")
rule.in_logs(
    cause="an input or an output is of a type that export cannot flatten",
    rewrite="use tensors in tuples, lists or dicts, or call torch.export.register_dataclass",
    line=r"^return\b",
)

# Only an export has these events, so they harm however it traces.
_ALWAYS = parse_verdict({"compile": "all", "export": "all"})
_VERBS = {"exported-input": "is given", "exported-output": "returns"}


def _described(value: Value | None) -> str:
    if isinstance(value, Instance | External):
        own = isinstance(value, Instance) and (value.cls.name if value.cls else value.external)
        name = own or getattr(value, "name", "")
        return f"an object of `{name.removesuffix('()').rpartition('.')[2]}`"
    if isinstance(value, Tensor):
        return "a numpy array"
    if isinstance(value, Seq):
        return "a set" if value.kind == "set" else "an iterator"
    return "a function"


@rule.on(Construct)
def check(construct: Construct) -> Problem | None:
    if construct.kind not in _VERBS:
        return None
    value = construct.value
    advice = "use plain tensors in its place, in a tuple or a dict"
    if isinstance(value, Instance) and value.cls and value.cls.is_record:
        advice = f"call `torch.export.register_dataclass({value.cls.name})`"
    message = (
        f"the exported code {_VERBS[construct.kind]} {_described(value)}, an unregistered type"
    )
    return Problem(message, _ALWAYS, advice)
