"""A torch call that Dynamo doesn't trace.

Some of torch acts on storage or on global settings, and has no place in a graph: `data_ptr`,
`resize_`, backend switches and the like.

Make the call outside the compiled code, or use the traceable form, such as `sdpa_kernel` for
`sdp_kernel` or a new tensor for `resize_`.
"""

import ast

from dynlint.api import Apply, Call, Problem, Rule, Verdict, tensor_in

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        out = x.new_empty(0)
        out.resize_(x.shape)
        return x + out.fill_(1)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x + torch.ones_like(x)
"""

rule = Rule("DYN408", "unsupported-torch-call", __doc__, BAD, GOOD)
rule.offers("legacy.resize", "legacy.attention")
rule.in_logs(
    cause="Dynamo does not trace this torch call",
    rewrite="use a traceable equivalent, or make the call outside the compiled code",
    line=r"\.(?:data_ptr|resize_|resize_as_|set_|share_memory_)\(|\bsdpa?_kernel\(",
)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    return Problem(
        f"Dynamo can't trace `{call.callee}`",
        verdict,
        (
            f"move `{call.callee}` out of the compiled code, "
            "or put it under `if not torch.compiler.is_compiling():`"
        ),
    )


@rule.on_call("torch.jit.script()")
def scripted(call: Call) -> Problem:
    advice = f"leave `{call.callee}` unscripted"
    return Problem("Dynamo can't trace a scripted module", "scripted-module", advice)


@rule.on(Apply)
def repeated_input(applied: Apply) -> Problem | None:
    given = applied.node.args if isinstance(applied.node, ast.Call) else []
    tensors = [applied.code(each) for each in given if tensor_in(applied.value_of(each))]
    for name in tensors:
        if tensors.count(name) > 1 and name.isidentifier():
            advice = f"pass `{name}.view_as({name})` for the second"
            return Problem(f"`{name}` is passed to a Function twice", "repeated-input", advice)
    return None
