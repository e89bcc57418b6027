"""A custom operator has no fake implementation.

Tracing runs on fake tensors, which have shapes and no data. An operator that returns a tensor must
say what it returns on those, or it can be neither compiled nor exported.

Give the operator a function under `register_fake` that builds an empty result of the right shape.
"""

from dynlint.api import Construct, Problem, Rule

BAD = """
import torch


@torch.library.custom_op("bad_example::soften", mutates_args=())
def soften(x: torch.Tensor) -> torch.Tensor:
    return x.tanh()


class Model(torch.nn.Module):
    def forward(self, x):
        return soften(x)
"""
GOOD = """
import torch


@torch.library.custom_op("good_example::soften", mutates_args=())
def soften(x: torch.Tensor) -> torch.Tensor:
    return x.tanh()


@soften.register_fake
def _(x):
    return torch.empty_like(x)


class Model(torch.nn.Module):
    def forward(self, x):
        return soften(x)
"""

rule = Rule("DYN409", "missing-fake-kernel", __doc__, BAD, GOOD)
rule.in_logs(
    cause="a custom operator's fake implementation is missing or wrong",
    rewrite="register one with register_fake, returning empty tensors like the real results",
)


@rule.on(Construct)
def check(construct: Construct) -> Problem | None:
    if construct.kind != "operator-without-fake":
        return None
    advice = f"give the operator of `{construct.code()}` a function under `register_fake`"
    return Problem("this operator has no fake implementation", construct.kind, advice)
