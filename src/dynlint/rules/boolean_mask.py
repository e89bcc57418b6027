"""Selecting elements with a boolean mask.

The size of `x[mask]` depends on the data. Reading it, or updating it with `+=`, splits the graph by
default. `x[mask] = 0` is fine. From torch 2.10 `fullgraph=True` captures the read, as does
`capture_dynamic_output_shape_ops`.

Keep the full shape with `torch.where` or `masked_fill`. Don't multiply by the mask, since `inf * 0`
is NaN, and divide by `mask.sum()` for a mean. Indexing lines a mask up with the first axes and
`torch.where` with the last, so a mask of rows needs `.unsqueeze(-1)`.
"""

from dynlint.api import (
    Call,
    Index,
    Problem,
    Rule,
    Trait,
    Verdict,
    lined_up_mask,
    receiver_code,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x[x > 0].sum()
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.where(x > 0, x, 0).sum()
"""

rule = Rule("DYN105", "boolean-mask", __doc__, BAD, GOOD)
rule.offers(
    "reports.guard",
    "branches.async_assert",
    "masks.ignore_index",
    "masks.dense",
    "masks.fixed",
    "masks.rows",
    "branches.disable",
)
rule.in_logs(
    cause="indexing with a boolean mask gives a shape that depends on the data",
    rewrite="keep the shape: use torch.where or masked_fill, and divide a masked sum by "
    "mask.sum() for a mean",
    line=r"[\w)\]]\[|masked_select\(",
)


@rule.on(Index)
def check(use: Index) -> Problem | None:
    if not use.is_mask:
        return None
    base, lined_up = receiver_code(use, "x"), lined_up_mask(use)
    mask = lined_up or "mask"
    assigned = tensor_in(use.assigned)
    if use.access == "read":
        advice = (
            f"keep the shape with `torch.where({mask}, {base}, 0)`, and make the code that uses the"
            " result ignore the filled places"
        )
        needs = "data-dependent-shape"
    elif use.access == "update":
        needs = "masked-update-by-tensor" if assigned else "data-dependent-shape"
        advice = f"update all of it and pick: `{base} = torch.where({mask}, updated, {base})`"
    elif assigned and assigned.rank != 0 and not assigned.traits & Trait.UNBACKED:
        needs = "masked-write-of-tensor"
        advice = f"write `{base} = torch.where({mask}, value, {base})`"
    else:
        return None
    if not lined_up:
        own = use.code(use.part)
        advice += (
            f", where `mask` is `{own}` with an axis of size 1 for each later axis of `{base}`"
        )
    message = "a mask selects a number of elements that depends on data"
    return Problem(message, needs, advice, None, (use.part, tensor_in(use.value) or use.value))


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    advice = (
        f"keep the shape of `{call.code(call.subject_node)}` with `torch.where` or `masked_fill`"
    )
    message = f"`{call.callee}` selects a number of elements that depends on data"
    return Problem(message, verdict, advice, None, (call.subject_node, call.subject))
