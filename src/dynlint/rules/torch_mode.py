"""A mode, a transform or a flag under which Dynamo can't trace.

Dynamo won't compile under a `TorchDispatchMode`, such as `FlopCounterMode`. Nor can compiled code
be called from `torch.func.grad` or `vmap`, under forward-mode autograd, or while `torch.fx` or
`torch.jit` traces. With `torch._dynamo.config.trace_numpy` off, it can't use numpy.

Use the mode with the uncompiled model. Put a transform inside what you compile, as in
`torch.compile(torch.func.grad(f))`.
"""

from dynlint.api import Problem, Rule, Unsupported

BAD = """
import torch
from torch.utils.flop_counter import FlopCounterMode


class Model(torch.nn.Module):
    def forward(self, x):
        with FlopCounterMode(display=False):
            return x @ x.T
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x @ x.T
"""

rule = Rule("DYN412", "torch-mode", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo does not trace under this mode or transform",
    rewrite="call the uncompiled model under it, or apply the transform inside the compiled code",
    line=r"FlopCounterMode|Torch(?:Dispatch|Function)Mode",
)


@rule.on(Unsupported)
def check(use: Unsupported) -> Problem | None:
    if use.topic != "mode":
        return None
    if use.subject.startswith("trace_numpy"):
        advice = f"leave `trace_numpy` on, or do `{use.code()}` outside the compiled code"
        return Problem("this uses numpy while `trace_numpy` is off", use.verdict, advice)
    name = use.subject.removeprefix("new ") if use.table == "operations" else use.operation
    mode = f"a `Torch{name.removesuffix('-mode').title()}Mode`" if "-" in name else f"`{name}`"
    advice = "use that with the uncompiled code"
    if name.startswith("torch.func."):
        advice = f"compile the transformed function, as in `torch.compile({name}(f))`"
    return Problem(f"Dynamo can't trace under {mode}", use.verdict, advice)
