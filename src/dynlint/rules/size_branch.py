"""Exported code branches on a size that varies.

Export keeps the side that its example takes. `torch.export` then refuses sizes that take the other
side, and an ONNX file silently gives wrong results for them. A branch that only raises is harmless,
and so is one that every size in the declared range takes the same way.

A named `Dim` is stricter: export fails unless its whole range passes every guard. That includes
your asserts, and torch's own guards for a slice, an index, a `view`, or a size that could be 1.

Do the same for every size: pad by `-n % patch`, which may be zero, or use `min` and `max`.
Otherwise state the range, as in `Dim("length", max=512)`.
"""

from dynlint.api import Pin, Problem, Rule, pin_problem

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        rows = x.shape[0]
        if rows % 2 != 0:
            x = torch.nn.functional.pad(x, (0, 0, 0, 2 - rows % 2))
        return x.relu()


if __name__ == "__main__":
    batch = torch.export.Dim("batch")
    torch.export.export(Model(), (torch.randn(2, 4),), dynamic_shapes={"x": {0: batch}})
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        rows = x.shape[0]
        x = torch.nn.functional.pad(x, (0, 0, 0, -rows % 2))
        return x.relu()


if __name__ == "__main__":
    batch = torch.export.Dim("batch")
    torch.export.export(Model(), (torch.randn(2, 4),), dynamic_shapes={"x": {0: batch}})
"""

rule = Rule("DYN505", "size-branch", __doc__, BAD, GOOD)
rule.offers("sizes.padding")
rule.in_logs(
    cause="Python branches on a size that should vary",
    rewrite="do the same for every size (pad by -n % patch), or declare a range that decides it",
    line=r"^(?:if|elif|while)\b.*(?:%|shape|size)",
)


@rule.on(Pin)
def check(pin: Pin) -> Problem | None:
    return pin_problem(pin, rule)
