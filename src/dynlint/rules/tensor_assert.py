"""An `assert` on a tensor's value that Dynamo can't keep in the graph.

`assert tensor` and `assert tensor, "literal"` compile: Dynamo turns them into an op. A formatted
message, `not`, `and` or a chained comparison makes it an ordinary branch. Non-strict export, the
default from torch 2.8, fails on every form.

`torch._assert_async(condition, "message")` keeps the check in every mode. It raises `RuntimeError`.
"""

from dynlint.api import Branch, Problem, Rule, Scalar, Tensor, Trait

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        assert x.isfinite().all(), f"bad input of shape {x.shape}"
        return x * 2
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        torch._assert_async(x.isfinite().all(), "bad input")
        return x * 2
"""

rule = Rule("DYN104", "tensor-assert", __doc__, BAD, GOOD)
rule.offers("branches.plain_assert", "branches.async_assert", "branches.size_check")
rule.in_logs(
    cause="an assertion tests a tensor's value",
    rewrite='use torch._assert_async(condition, "message"), or check outside the compiled code',
    line=r"^assert\b",
)


@rule.on(Branch)
def check(branch: Branch) -> Problem | None:
    if not branch.form.startswith("assert"):
        return None
    is_plain = branch.form == "assert"
    match branch.value:
        case Tensor(traits=traits) if traits & Trait.NUMPY:
            needs = "tensor-branch"
        case Tensor() if branch.form == "assert-function":
            needs = "assert-function"
        case Tensor():
            needs = "plain-assert" if is_plain else "tensor-branch"
        case Scalar(traits=traits) if traits & Trait.READ and not is_plain:
            needs = (
                "captured-size-decides" if traits & Trait.UNBACKED else "captured-number-decides"
            )
        case _:
            return None
    advice = (
        f"check `{branch.code()}` as one tensor with `torch._assert_async` and a literal message"
    )
    because = (branch.operand, branch.value)
    return Problem("this `assert` reads a tensor's value", needs, advice, None, because)
