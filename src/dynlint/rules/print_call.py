"""Printing from compiled code.

A graph has no place for a side effect, so Dynamo ends it, prints, and starts another.

Remove the call, or put it under `if not torch.compiler.is_compiling():`. To keep the output when
compiled, add `print` to `torch._dynamo.config.reorderable_logging_functions`; that works
for tensors, numbers and strings, but not for a shape or another object.
"""

from dynlint.api import Call, Dict, Instance, Problem, Rule, Seq, Verdict

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        print(x.shape)
        return x * 2
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        if not torch.compiler.is_compiling():
            print(x.shape)
        return x * 2
"""

rule = Rule("DYN201", "print-call", __doc__, BAD, GOOD)
rule.offers("reports.guard")
rule.in_logs(
    cause="print cannot go in a graph",
    rewrite="remove it, or put it under `if not torch.compiler.is_compiling():`",
    line=r"(?<![.\w])p?print\(|sys\.std(?:out|err)\.",
)


def _problem(call: Call, needs: str | Verdict) -> Problem:
    advice = f"remove `{call.code()}`, or put it under `if not torch.compiler.is_compiling():`"
    return Problem(f"`{call.callee}` is a side effect", needs, advice)


@rule.on_call("builtins.print")
def check(call: Call) -> Problem:
    has_objects = any(isinstance(each, Seq | Dict | Instance) for each in call.arguments.positional)
    return _problem(call, "print-of-objects" if has_objects else "print")


rule.on_listed(_problem)
