"""Python control flow on a tensor's value.

Dynamo traces without data, so it can't choose a side and splits the graph. That holds for `if`,
`while`, conditional expressions, `and`, `or`, `not`, comprehension filters, `match`, `x in tensor`,
and builtins that compare or test tensors, such as `any` and `sorted`. Where `.item()` or a
data-dependent size is captured into the graph, a branch on it fails in the same way.

Compute both sides and pick with `torch.where`, use `torch.cond` if a side is costly, or keep the
condition in Python values: a branch on a size, a flag or a setting doesn't split the graph.
"""

from dynlint.api import (
    Branch,
    Call,
    Instance,
    Problem,
    Rule,
    Scalar,
    Tensor,
    Trait,
    constant,
    is_fixed,
    purpose_of,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        if x.sum() > 0:
            x = x * 2
        return x
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.where(x.sum() > 0, x * 2, x)
"""

rule = Rule("DYN101", "tensor-branch", __doc__, BAD, GOOD)
rule.offers(
    "reports.guard",
    "branches.plain_assert",
    "branches.async_assert",
    "branches.size_check",
    "branches.empty_mask",
    "branches.full_mask",
    "state.hoist",
    "branches.select",
    "branches.skipping",
    "branches.disable",
)
rule.in_logs(
    cause="Python control flow depends on a tensor's value",
    rewrite="compute both sides and pick with torch.where, use torch.cond, or drop the test if "
    "the body is harmless when it fails",
    line=r"^(?:if|elif|while|match|case)\b|^(?:and|or|not) |\sif\s|\b(?:(?<![.\w])(?:any|all|"
    r"sorted)|equal|allclose|is_nonzero)\(|\.sort\(key|^(?!for\b)(?!.*\bfor\b).*\sin\s",
)

_ADVICE = {
    "while": "loop a fixed number of times and mask the update with `torch.where({}, new, old)`, "
    "or use `torch.while_loop`",
    "in": "keep the test a tensor, as in `({} == value).any()`, and pick with `torch.where`",
    "for": "work on all of `{}` at once, or on a tensor of fixed size with a mask",
    "filter": "keep every element, and weight or mask each by `{}`",
    "match": "stack the results of the cases and select one with `{}`",
    "any": "stack the tensors, reduce with `torch.any`, and pick with `torch.where`",
    "all": "stack the tensors, reduce with `torch.all`, and pick with `torch.where`",
    "sorted": "stack the tensors and order them with `torch.argsort`",
    "min": "stack the tensors and select one with `torch.argmin`",
    "max": "stack the tensors and select one with `torch.argmax`",
    "min-of-many": "stack the tensors and use `torch.amin`",
    "max-of-many": "stack the tensors and use `torch.amax`",
    "boolean": "combine tensors with `&`, `|` and `~`, or pick with `torch.where({}, a, b)`",
    "not": "write `~({})` or `torch.logical_not`, which keeps it a tensor",
}
# The position and keyword of each mask, and the hint that spares the layer from reading it.
_MASKED_STACKS = {
    "torch.nn.TransformerEncoder()": [(1, "mask", "is_causal")],
    "torch.nn.TransformerDecoder()": [(2, "tgt_mask", "tgt_is_causal")],
    "torch.nn.Transformer()": [(2, "src_mask", "src_is_causal"), (3, "tgt_mask", "tgt_is_causal")],
}
_HINTS = {
    ("torch.nn.TransformerEncoder()", "is_causal"): 3,
    ("torch.nn.TransformerDecoder()", "tgt_is_causal"): 6,
    ("torch.nn.Transformer()", "src_is_causal"): 8,
    ("torch.nn.Transformer()", "tgt_is_causal"): 9,
}
_OTHERWISE = "compute both sides and pick with `torch.where({}, a, b)`, or use `torch.cond`"
# A test that chooses no value has no two sides to pick between.
_BY_PURPOSE = {
    "check": "assert the opposite inside the graph, with `torch._assert_async`",
    "report": "put the whole test under `if not torch.compiler.is_compiling():`",
    "exit": "run every step, and keep the old values with `torch.where` where `{}` skipped one",
    "effect": "make a one-off change before compiling; else always write the state, picking its "
    "new or old value with `torch.where`",
}


@rule.on(Branch)
def check(branch: Branch) -> Problem | None:
    if branch.form.startswith("assert"):
        return None
    advice = _ADVICE.get(branch.form, _OTHERWISE).format(branch.code(branch.operand))
    fitted = "" if branch.form in ("while", "for") else _BY_PURPOSE.get(purpose_of(branch), "")
    fitted = fitted.format(branch.code(branch.operand))
    advice = fitted or advice
    because = (branch.operand, branch.value)
    match branch.value:
        case Tensor(traits=traits) if traits & Trait.NUMPY:
            if traits & (Trait.SIZE | Trait.CONSTANT) or is_fixed(branch, branch.operand):
                advice = f"compute `{branch.code(branch.operand)}` with Python numbers and `math`"
            return Problem(
                "this condition reads a numpy value", "tensor-branch", advice, None, because
            )
        case Tensor():
            needs = "extreme-of-many" if branch.form.endswith("many") else "tensor-branch"
            return Problem("this condition reads a tensor's value", needs, advice, None, because)
        case Scalar(traits=traits) if traits & Trait.UNBACKED:
            message = "this needs a size that depends on data"
            if branch.form != "for":
                advice = (
                    "let the code run on an empty tensor too, or state a bound with `torch._check`"
                )
            return Problem(message, "captured-size-decides", advice, None, because)
        case Scalar(traits=traits) if traits & Trait.READ:
            message = "this condition tests a number read from a tensor"
            advice = (
                fitted or "keep the number a tensor, and pick with `torch.where` or `torch.cond`"
            )
            return Problem(message, "captured-number-decides", advice, None, because)
    return None


@rule.on_call(*_MASKED_STACKS)
def masked_stack(call: Call) -> Problem | None:
    for place, mask, hint in _MASKED_STACKS[call.name]:
        tensor, said = (
            call.arguments.get(place, mask),
            call.arguments.get(_HINTS[call.name, hint], hint),
        )
        is_hinted = said is not None and constant(said, True) is not None
        if isinstance(tensor, Tensor) and not is_hinted:
            advice = f"say whether the mask is causal: pass `{hint}=True` or `{hint}=False`"
            message = f"`{call.callee}` compares its mask's values with a causal mask"
            return Problem(message, "tensor-branch", advice)
    return None


@rule.on_call("torch.nn.functional.gaussian_nll_loss", "torch.nn.GaussianNLLLoss()")
def checked_variance(call: Call) -> Problem:
    advice = f"replace `{call.callee}` with `0.5 * (var.log() + (x - target) ** 2 / var)`"
    return Problem(f"`{call.callee}` tests the variance's values", "tensor-branch", advice)


@rule.on_call("torch.nn.BatchNorm1d()", "torch.nn.BatchNorm2d()", "torch.nn.BatchNorm3d()")
def cumulative_norm(call: Call) -> Problem | None:
    settings = call.subject.attributes if isinstance(call.subject, Instance) else {}
    if constant(settings.get("momentum"), 0) is not None:
        return None
    message = f"in training, `{call.callee}` reads its step count, as `momentum` is None"
    return Problem(message, "tensor-branch", f"give `{call.callee}` a number for `momentum`")
