"""An operation whose output shape depends on the data.

`nonzero`, one-argument `where`, `unique`, `bincount`, `repeat_interleave` by a tensor and `one_hot`
without a class count all have to look at values to know their size. From torch 2.10
`fullgraph=True` captures most of them, as does `capture_dynamic_output_shape_ops`.

State the size (`num_classes=`, `output_size=`, `torch.nonzero_static`), or keep a mask of the full
shape in place of indices.
"""

from dynlint.api import (
    Call,
    Problem,
    Rule,
    Verdict,
    constant,
    is_graph_input,
    is_listed,
    options_of,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.one_hot(x.argmax(dim=1))
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.one_hot(x.argmax(dim=1), x.shape[1])
"""

rule = Rule("DYN106", "data-dependent-shape", __doc__, BAD, GOOD)
rule.offers(
    "reports.guard",
    "branches.async_assert",
    "masks.positions",
    "values.counts",
    "masks.experts",
    "branches.disable",
)
rule.in_logs(
    cause="this operation's output shape depends on the data",
    rewrite="use a form with a fixed shape (a mask, topk, num_classes=, output_size=), or move "
    "it out of the compiled code",
    line=r"\b(?:nonzero|argwhere|where|unique\w*|bincount|repeat_interleave|one_hot)\(",
)

_ADVICE = {
    "bincount": "count `{}` into a tensor of fixed size with `index_add` or `scatter_add`",
    "nonzero": "keep `{}` as a mask and use `torch.where`, or use `torch.nonzero_static`",
    "where": "keep `{}` as a mask and use the three-argument `torch.where`",
    "one_hot": "pass `num_classes` along with `{}`",
    "repeat_interleave": "pass `output_size=`, or repeat `{}` by a Python int",
}
_OTHERWISE = "work on all of `{}` with a mask, or do this before the compiled call"


def _problem(call: Call, needs: str | Verdict) -> Problem:
    advice = _ADVICE.get(call.name.rpartition(".")[2], _OTHERWISE)
    if call.name.endswith("()"):
        advice = "call `{}` outside the compiled code"
    message = f"the size of what `{call.callee}` returns depends on data"
    because = (call.subject_node, call.subject)
    return Problem(message, needs, advice.format(call.code(call.subject_node)), None, because)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    return _problem(call, verdict)


@rule.on_call("torch.where")
def where(call: Call) -> Problem | None:
    return _problem(call, "data-dependent-shape") if call.has_exactly(1) else None


@rule.on_call("torch.nn.functional.one_hot")
def one_hot(call: Call) -> Problem | None:
    is_inferred = call.has_exactly(1) or constant(call.arguments.get(1, "num_classes")) == -1
    return _problem(call, "inferred-class-count") if is_inferred else None


@rule.on_call("torch.repeat_interleave", "Tensor.repeat_interleave")
def repeat_interleave(call: Call) -> Problem | None:
    place = 0 if call.receiver or call.has_exactly(1) else 1
    node = call.argument_node("repeats" if "repeats" in call.arguments.keywords else place)
    is_counts = is_listed(call.code(node).rpartition("_")[2], "count-names")
    repeats = tensor_in(call.arguments.get(place, "repeats")) or (
        is_counts and is_graph_input(call, node)
    )
    size = call.arguments.keywords.get("output_size")
    has_size = size and not any(constant(option, 0) is None for option in options_of(size))
    return _problem(call, "data-dependent-shape") if repeats and not has_size else None
