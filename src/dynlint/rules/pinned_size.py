"""A size that varies is forced to one value.

`len(x)`, `range(n)`, a loop over a tensor, `unbind`, `split` and a recurrent layer's sequence all
need the actual number. Export then fails, or gives a program that takes only its example's size.
`torch.compile` compiles again for each size. Export also pins a size of 0 or 1 in the example.
This is reported only where the varying axes are known: from the call, or from `--dynamic-axes`.

Read sizes from `.shape`, and work on a whole axis at once.
"""

from dynlint.api import Pin, Problem, Rule, pin_problem

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.sum(dim=0) / len(x)


if __name__ == "__main__":
    batch = torch.export.Dim("batch")
    torch.export.export(Model(), (torch.randn(2, 4),), dynamic_shapes={"x": {0: batch}})
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.sum(dim=0) / x.shape[0]


if __name__ == "__main__":
    batch = torch.export.Dim("batch")
    torch.export.export(Model(), (torch.randn(2, 4),), dynamic_shapes={"x": {0: batch}})
"""

rule = Rule("DYN504", "pinned-size", __doc__, BAD, GOOD)
rule.offers("sizes.length")
rule.in_logs(
    cause="a size that should vary is forced to its example's value",
    rewrite="read sizes from .shape, and work on the whole axis in place of a loop over it",
    line=r"\b(?:len|range)\(|\.(?:unbind|split)\(|^for\b",
)


@rule.on(Pin)
def check(pin: Pin) -> Problem | None:
    return pin_problem(pin, rule)
