"""An `autograd.Function` that defines `jvp` or `vjp`.

Dynamo traces a custom function's `forward` and `backward`, but refuses one with forward-mode rules
whenever an input requires a gradient.

Move `jvp` to a subclass that only the forward-mode code uses.
"""

from dynlint.api import Apply, Problem, Rule

BAD = """
import torch


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2

    @staticmethod
    def jvp(ctx, tangent):
        return tangent * 2


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = torch.nn.Linear(4, 4)

    def forward(self, x):
        return Double.apply(self.proj(x))
"""
GOOD = """
import torch


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = torch.nn.Linear(4, 4)

    def forward(self, x):
        return Double.apply(self.proj(x))
"""

rule = Rule("DYN406", "custom-jvp", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo does not trace an autograd.Function that defines jvp or vjp",
    rewrite="remove the method, or use a Function without it when compiling",
)


@rule.on(Apply)
def check(applied: Apply) -> Problem | None:
    name = applied.cls.name
    for method in sorted(applied.methods & {"jvp", "vjp"}):
        advice = f"move `{name}.{method}` to a subclass that compiled code doesn't call"
        return Problem(f"`{name}` defines `{method}`", "custom-jvp", advice)
    return None
