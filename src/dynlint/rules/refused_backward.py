"""The backend can't compile the backward pass of this code.

Inductor, like any backend that is built on AOTAutograd, traces the backward pass as soon as it
compiles the forward pass, whether or not anything calls `backward`. So code that runs eagerly fails
if it changes in place a value that a gradient needs, or uses an operator that has no derivative.
The backend also refuses a view that is made under an `inference_mode` which the compiled code
enters itself, and a change to one of two inputs that share memory but differ in type or in
`requires_grad`. `backend="eager"` has none of these limits.

Make the change out of place, or `detach` what needs no gradient. For inference, call the compiled
code under `torch.no_grad()`.
"""

from dynlint.api import BackwardFault, Problem, Rule

BAD = """
import torch

layer = torch.nn.Linear(4, 4)


@torch.compile
def gate(x):
    opened = layer(x).sigmoid()
    opened *= 2
    return opened


gate(torch.randn(2, 4))
"""
GOOD = """
import torch

layer = torch.nn.Linear(4, 4)


@torch.compile
def gate(x):
    return layer(x).sigmoid() * 2


gate(torch.randn(2, 4))
"""

rule = Rule("DYN704", "refused-backward", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the backend traces the backward pass, and can't",
    rewrite="make the change out of place, detach what needs no gradient, or call under no_grad",
)

_FAULTS = {
    "overwritten": (
        "`{}` changes in place a value that the backward pass needs",
        "write `{}` out of place, or call the compiled code under `torch.no_grad()`",
    ),
    "no-derivative": (
        "`{}` has no derivative, and its result needs a gradient",
        "`detach` what `{}` is given",
    ),
    "sparse-gradient": ("`{}` has a sparse gradient", "drop `sparse_grad` from `{}`"),
    "data-dependent-size": (
        "the gradient of `{}` needs a size that data decides",
        "compute `{}` over all the elements, weighted by the mask",
    ),
    "inference-view": (
        "`{}` makes a view of an ordinary tensor under `inference_mode`",
        "use `torch.no_grad()` around `{}`, or enter `inference_mode` outside the compiled code",
    ),
    "aliased-inputs": (
        "`{}` changes an input whose memory is shared in a way that the backend can't replay",
        "pass a `clone`, or do `{}` outside the compiled code",
    ),
    "consumed-graph": (
        "`{}` frees the graph of a tensor that is then returned",
        "`detach` the results, or pass `retain_graph=True` in `{}`",
    ),
    "outside-graph": (
        "`{}` goes back through operations that ran before the compiled code",
        "call `{}` outside the compiled code, or compile the forward pass with it",
    ),
    "flex-on-cpu": (
        "on the CPU, Inductor has no kernel for `{}` with gradients, float64 or `return_lse`",
        "run `{}` on a GPU, or for inference in float32",
    ),
}


@rule.on(BackwardFault)
def check(fault: BackwardFault) -> Problem | None:
    if fault.kind not in _FAULTS:
        return None
    message, advice = (text.format(fault.code()) for text in _FAULTS[fault.kind])
    needs = "captured-size-in-backward" if fault.kind == "data-dependent-size" else "backward-pass"
    return Problem(message, needs, advice, follows="fails when it is compiled")
