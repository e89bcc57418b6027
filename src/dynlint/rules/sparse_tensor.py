"""Sparse tensors or packed sequences in compiled code.

Dynamo traces dense tensors only.

Use dense tensors with a mask, or indices with `index_add`. Otherwise keep the sparse part in a
function of its own, outside the compiled region.
"""

from dynlint.api import Call, Problem, Rule, Unsupported, Verdict

BAD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("adjacency", torch.eye(4).to_sparse())

    def forward(self, x):
        return torch.sparse.mm(self.adjacency, x.T)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("adjacency", torch.eye(4))

    def forward(self, x):
        return self.adjacency @ x.T
"""

rule = Rule("DYN405", "sparse-tensor", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo does not trace sparse tensors or packed sequences",
    rewrite="use dense tensors with a mask or index_add, or keep this step outside the compiled "
    "code",
    line=r"\.sparse\.|sparse_(?:coo|csr|csc)_tensor\(|\.to_sparse\w*\(|"
    r"\bpack(?:_padded)?_sequence\(|pad_packed_sequence\(",
)


@rule.on_call("sparse operand")
def operand(call: Call) -> Problem:
    advice = f"give `{call.callee}` a dense tensor, or use indices with `index_add`"
    because = (call.subject_node, call.subject)
    return Problem(
        f"`{call.callee}` is given a sparse tensor", "sparse-operand", advice, None, because
    )


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    return Problem(
        f"Dynamo can't trace the layout that `{call.callee}` uses",
        verdict,
        f"use padded, dense tensors and a mask in place of `{call.callee}`",
    )


@rule.on_call("torch.nested.nested_tensor", "torch.nested.as_nested_tensor")
def nested(call: Call) -> Problem | None:
    if "layout" in call.arguments.keywords or call.arguments.open:
        return None
    advice = "pass `layout=torch.jagged`, or pad the tensors and keep a mask"
    return Problem("this makes a strided nested tensor", "strided-nested-tensor", advice)


@rule.on(Unsupported)
def given(use: Unsupported) -> Problem | None:
    if use.topic != "sparse":
        return None
    advice = "pass a dense tensor, or its indices and values"
    return Problem(
        f"`{use.code()}` uses a sparse tensor that was made outside", use.verdict, advice
    )
