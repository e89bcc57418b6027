"""A call that traces, but not with this argument.

Dynamo runs numpy's functions through torch's own version of them, which lacks many options and
dtypes. The arguments of a torch operator go into the graph, so they can't be objects of your own,
and an `out=` tensor must be contiguous. Some of torch's layers warn or check when they are given
certain arguments, and neither traces.

Leave the option out and compute its effect by hand, or pass a plain number or tensor.
"""

from dynlint.api import Problem, Rule, Unsupported

BAD = """
import numpy as np
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * torch.from_numpy(np.linspace(0, 1, 4, endpoint=False))
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * torch.linspace(0, 1, 5)[:-1]
"""

rule = Rule("DYN413", "unsupported-argument", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo cannot trace this call with this argument",
    rewrite="pass plain Python numbers and tensors, and leave out rare keywords",
)

_FORMS = {
    "object": (
        "an object of your own can't be an operator's argument",
        "pass the number or the tensor that it stands for in `{}`",
    ),
    "sparse-layout": ("Dynamo can't make a sparse tensor", "drop `layout=` from `{}`"),
    "from": ("Dynamo can't pass the keyword `from`", "give the bounds of `{}` by position"),
    "storage": ("Dynamo can't point a tensor at a storage", "use `as_strided` in place of `{}`"),
    "strided-out": (
        "this `out=` tensor isn't contiguous",
        "drop `out=` from `{}`, and use `copy_` on what it returns",
    ),
    "message-of-tensor": (
        "the message of this check closes over a tensor",
        "let the message of `{}` use only constants",
    ),
    "other-message": (
        "the message of this check is no local function",
        "write the message of `{}` as a `lambda`",
    ),
    "mixed-masks": (
        "the layer warns that its two masks differ in dtype",
        "give `{}` two boolean masks, or two of floats",
    ),
    "other-width": (
        "the layer warns that it was built for another number of channels",
        "build the layer of `{}` with the `num_features` that it gets",
    ),
    "validates": (
        "this distribution checks the values of its arguments",
        "drop `validate_args` from `{}`",
    ),
}
_OTHERWISE = ("Dynamo can't trace this form of the call", "do `{}` outside the compiled code")


@rule.on(Unsupported)
def check(use: Unsupported) -> Problem | None:
    if use.topic != "argument":
        return None
    if use.table == "forms":
        message, advice = _FORMS.get(use.operation, _OTHERWISE)
    elif use.subject == "dtype":
        message = f"Dynamo's numpy lacks the dtype `{use.operation.removeprefix('builtins.')}`"
        advice = "use a dtype such as `np.float32` or `np.int64` in `{}`"
    else:
        message = f"Dynamo can't trace `{use.subject}` with `{use.operation}`"
        advice = "leave that argument out of `{}`, or use torch's own function"
    return Problem(message, use.verdict, advice.format(use.code()))
