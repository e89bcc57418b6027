"""A break that the code asks for.

`torch.compiler.disable` keeps a function out of the graph, and `graph_break()` ends the graph. That
is a warning by default, and an error under `fullgraph=True` or strict export, which allow no break.

To hide a function from Dynamo without a break, make it a `torch.library.custom_op`.
"""

from dynlint.api import Call, Problem, Rule

BAD = """
import torch


@torch.compiler.disable
def double(x):
    return x * 2


class Model(torch.nn.Module):
    def forward(self, x):
        return double(x.relu()) + 1
"""
GOOD = """
import torch


def double(x):
    return x * 2


class Model(torch.nn.Module):
    def forward(self, x):
        return double(x.relu()) + 1
"""

rule = Rule("DYN407", "deliberate-break", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the code asks for a graph break",
    rewrite="remove the graph_break() or disable, or make the function a custom op, which stays "
    "in the graph",
    line=r"\bgraph_break\(",
)


@rule.on_call("torch.compiler.disable()")
def disabled(call: Call) -> Problem:
    advice = f"make `{call.callee}` traceable, or wrap it in a `torch.library.custom_op`"
    return Problem(f"`{call.callee}` is excluded from compiling", "disabled-call", advice)


@rule.on_call("torch._dynamo.graph_break", "torch._dynamo.skip_frame")
def requested(call: Call) -> Problem:
    advice = f"remove `{call.code()}` once the code around it traces"
    return Problem("a break is asked for here", "graph-break", advice)
