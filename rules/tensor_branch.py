"""Python control flow on a tensor's value.

Dynamo traces without data, so it can't choose a side and splits the graph. That holds for `if`,
`while`, conditional expressions, `and`, `or`, `not`, comprehension filters, `match`, `x in tensor`,
and builtins that compare or test tensors, such as `any` and `sorted`. Where `.item()` or a
data-dependent size is captured into the graph, a branch on it fails in the same way.

Compute both sides and pick with `torch.where`, use `torch.cond` if a side is costly, or keep the
condition in Python values: sizes, flags and settings are free to branch on.
"""

from dynlint.api import Branch, Problem, Rule, Scalar, Tensor, Trait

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
_OTHERWISE = "compute both sides and pick with `torch.where({}, a, b)`, or use `torch.cond`"


@rule.on(Branch)
def check(branch: Branch) -> Problem | None:
    if branch.form.startswith("assert"):
        return None
    advice = _ADVICE.get(branch.form, _OTHERWISE).format(branch.code(branch.operand))
    because = (branch.operand, branch.value)
    match branch.value:
        case Tensor(traits=traits) if traits & Trait.NUMPY:
            advice = f"compute `{branch.code(branch.operand)}` with Python numbers and `math`"
            return Problem(
                "this condition reads a numpy value", "tensor-branch", advice, None, because
            )
        case Tensor():
            needs = "extreme-of-many" if branch.form.endswith("many") else "tensor-branch"
            return Problem("this condition reads a tensor's value", needs, advice, None, because)
        case Scalar(traits=traits) if traits & Trait.RAGGED:
            message = "this needs a size that depends on data"
            if branch.form != "for":
                advice = (
                    "let the code run on an empty tensor too, or state a bound with `torch._check`"
                )
            return Problem(message, "captured-size-decides", advice, None, because)
        case Scalar(traits=traits) if traits & Trait.READ:
            message = "this condition tests a number read from a tensor"
            advice = "keep the number a tensor, and pick with `torch.where` or `torch.cond`"
            return Problem(message, "captured-number-decides", advice, None, because)
    return None
