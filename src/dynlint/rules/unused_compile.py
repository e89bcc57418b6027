"""Something is compiled, but the compiled wrapper is never called.

`torch.compile(model)` leaves `model` as it is and returns a wrapper. Only a call of that wrapper is
compiled. Its other methods, such as `generate`, are the original's, and inside them `self` is the
original too. The program then runs correctly, but uncompiled and with no warning.

Call the wrapper. For a method that calls `self(...)`, use `model.compile()`, which compiles in
place, or compile the method itself. The compile call's verdict is `unknown`, since no graph is ever
made.
"""

from dynlint.api import Problem, Rule, SetUpFault

BAD = """
import torch


class Net(torch.nn.Module):
    def forward(self, x):
        return x.relu() + 1

    def generate(self, x):
        return self(self(x))


net = torch.compile(Net())
net.generate(torch.randn(4))
"""
GOOD = """
import torch


class Net(torch.nn.Module):
    def forward(self, x):
        return x.relu() + 1

    def generate(self, x):
        return self(self(x))


net = Net()
net.compile()
net.generate(torch.randn(4))
"""

rule = Rule("DYN701", "unused-compile", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the compiled wrapper is never called, so no graph is made",
    rewrite="call the wrapper, or compile in place with model.compile()",
)


@rule.on(SetUpFault)
def check(fault: SetUpFault) -> Problem | None:
    if fault.kind == "other-method":
        message = f"the compiled wrapper is never called, and `{fault.subject}` goes round it"
        advice = f"compile in place with `.compile()`, or compile `{fault.subject}` itself"
    elif fault.kind == "original-called":
        message = f"the compiled wrapper is never called, and `{fault.subject}` runs in its place"
        advice = f"keep what `{fault.code()}` returns, and call that"
    elif fault.kind == "torch-layer":
        message = f"`.compile()` finds nothing to trace in torch's own `{fault.subject}`"
        advice = f"call `torch.compile` in place of `{fault.code()}`, and use what it returns"
    else:
        return None
    return Problem(message, "set-up-mistake", advice, follows="leaves the code uncompiled")
