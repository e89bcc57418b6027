"""The body of `cond` or a similar operator does what that operator forbids.

`torch.cond`, `torch.while_loop` and `nested_compile_region` turn a function into a graph of its
own. Such a body can't change what was made outside it, nor return a tensor that it was given, and
the branches of `cond` must return the same kinds of tensor. A function under `allow_in_graph` or
`nonstrict_trace` can take and return only what a graph can hold.

Return new tensors, with `.clone()` if need be, and make changes outside the body. Pass tensors and
numbers as arguments.
"""

from dynlint.api import Problem, Rule, Unsupported

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.cond(x.sum() > 0, lambda t: t, torch.sin, (x,))
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.cond(x.sum() > 0, lambda t: t.clone(), torch.sin, (x,))
"""

rule = Rule("DYN411", "subgraph-limit", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the body of `cond` or a similar operator does what a subgraph cannot",
    rewrite="return new tensors of one kind from each branch, and change no outside state",
    line=r"\b(?:cond|while_loop)\(|nested_compile_region|allow_in_graph",
)

_FORMS = {
    "changes-state": (
        "changes an object that was made outside it",
        "return the value, and store it after the call",
    ),
    "changes-tensor": (
        "changes in place a tensor that was made outside it",
        "compute a new tensor, and return that",
    ),
    "returns-input": ("returns a tensor that it was given", "return its `.clone()`"),
    "branches-differ": (
        "returns other kinds of tensor than it must match",
        "give both the same nesting, dtypes and ranks",
    ),
    "returns-constant": ("returns a Python float", "return a tensor"),
    "returns-none": ("returns None", "return only tensors"),
    "odd-operand": (
        "is given an operand that is no tensor or int",
        "let the function close over it",
    ),
    "takes-object": ("is given an object or a function", "pass tensors and numbers"),
    "takes-module": ("is given a module", "pass the module's tensors"),
    "takes-dict": ("is given a dict", "pass its values one by one"),
    "returns-object": ("returns something other than tensors", "return only tensors"),
    "returns-number": ("returns a Python number", "return it as a tensor, or compute it outside"),
    "returns-dict": ("returns a dict", "return a tuple of tensors"),
    "captures-tensor": ("uses a tensor that it isn't given", "pass the tensor as an argument"),
    "context_fn": (
        "has contexts that the backend can't replay",
        "use `create_selective_checkpoint_contexts`, or enter them inside the function",
    ),
    "deletes-from-context": (
        "deletes an attribute of its `ctx`",
        "leave the attribute, which is freed with the `ctx`",
    ),
}
_OTHERWISE = ("can't be traced in this form", "call it outside the compiled code")


@rule.on(Unsupported)
def check(use: Unsupported) -> Problem | None:
    if use.topic != "subgraph":
        return None
    message, advice = _FORMS.get(use.operation, _OTHERWISE)
    return Problem(
        f"the body of this `{use.subject.rpartition('.')[2]}` {message}", use.verdict, advice
    )
