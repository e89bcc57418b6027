"""A backward pass that eager autograd allows fails on a compiled graph.

To autograd, a compiled call is a single node. It has no second derivative, so a gradient penalty or
any other use of `create_graph=True` fails. One `backward` frees all that it saved, so two losses
from one call can't be differentiated one after the other. Its backward pass writes into the saved
tensors, so `retain_graph=True` fails once that pass has been compiled without it. And it may save a
parameter or a buffer where eager code saved a copy, so nothing may change those before `backward`
has run.

Add the losses up and call `backward` once. Leave uncompiled the part that is differentiated twice.
For `retain_graph`, set `torch._functorch.config.donated_buffer = False`.
"""

from dynlint.api import BackwardFault, Problem, Rule

BAD = """
import torch

critic = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Tanh())
fast = torch.compile(critic)
x = torch.randn(2, 4, requires_grad=True)
(slope,) = torch.autograd.grad(fast(x).sum(), x, create_graph=True)
(fast(x).mean() + slope.square().mean()).backward()
"""
GOOD = """
import torch

critic = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Tanh())
fast = torch.compile(critic)
x = torch.randn(2, 4, requires_grad=True)
(slope,) = torch.autograd.grad(critic(x).sum(), x, create_graph=True)
(fast(x).mean() + slope.square().mean()).backward()
"""

rule = Rule("DYN705", "repeated-backward", __doc__, BAD, GOOD)
rule.in_logs(
    cause="a compiled graph is differentiated twice, or after what it saved has changed",
    rewrite="call backward once on the sum of the losses, and leave second derivatives uncompiled",
)

_FAULTS = {
    "double-backward": (
        "`{}` makes a gradient of compiled code, and that is differentiated again",
        "give `{}` a result of the uncompiled model",
    ),
    "backward-twice": (
        "`{}` goes through a compiled call that has been differentiated already",
        "add the losses up and call `backward` once, or compile each loss by itself",
    ),
    "donated-buffers": (
        "`{}` keeps the graph, but the compiled backward pass reuses its saved tensors",
        "set `torch._functorch.config.donated_buffer = False` before compiling",
    ),
    "changed-before-backward": (
        "`{}` needs a parameter or a buffer that has been changed in place",
        "make that change after `{}`",
    ),
    "under-transform": (
        "`{}` transforms a compiled function",
        "compile the result of `{}`, and not the function that it is given",
    ),
    "inner-gradient": (
        "`{}` asks for the gradient of one compiled result with respect to another",
        "end the compiled code at the tensor that `{}` differentiates by",
    ),
}


@rule.on(BackwardFault)
def check(fault: BackwardFault) -> Problem | None:
    if fault.kind not in _FAULTS:
        return None
    message, advice = (text.format(fault.code()) for text in _FAULTS[fault.kind])
    needs = "donated-buffers" if fault.kind == "donated-buffers" else "backward-pass"
    return Problem(message, needs, advice, follows="raises")
