"""A hook is registered or removed in compiled code.

Hooks that are in place before compiling are traced with the module. Changing them while it runs
splits the graph: registering a module hook, calling `handle.remove()`, or keeping a tensor hook's
handle. The usual case is a hook that does something once and then removes itself. Module backward
hooks split the graph too.

Run the one-off step before compiling, and register lasting hooks in `__init__`.
"""

from dynlint.api import (
    Call,
    Construct,
    External,
    Problem,
    Rule,
    Store,
    Trait,
    Value,
    held_by,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = torch.nn.Linear(4, 4)
        self.warmup = self.proj.register_forward_hook(lambda m, args, out: out * 0.1)

    def forward(self, x):
        y = self.proj(x)
        self.warmup.remove()
        return y
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = torch.nn.Linear(4, 4)
        warmup = self.proj.register_forward_hook(lambda m, args, out: out * 0.1)
        self.proj(torch.zeros(4))
        warmup.remove()

    def forward(self, x):
        return self.proj(x)
"""

rule = Rule("DYN401", "hook-handle", __doc__, BAD, GOOD)
rule.in_logs(
    cause="hooks are added, removed or run in a way that Dynamo cannot trace",
    rewrite="add and remove hooks outside the compiled code, and keep their handles out of its "
    "reach",
    line=r"\.register_\w*hook\(",
)

_MODULE_HANDLE, _TENSOR_HANDLE = "torch.utils.hooks.RemovableHandle()", "Tensor.register_hook()"
_HANDLES = (_MODULE_HANDLE, _TENSOR_HANDLE, "Parameter.register_hook()")


@rule.on_call("Module.register_forward*", "Module.register_full*", "Module.register_backward_hook")
def registered(call: Call) -> Problem:
    advice = f"call `{call.callee}` once, before compiling"
    return Problem("a module hook is registered here", "module-hook", advice)


@rule.on_call(f"{_MODULE_HANDLE}.remove", f"{_MODULE_HANDLE}.__exit__", f"{_TENSOR_HANDLE}.remove")
def removed(call: Call) -> Problem:
    advice = f"run the hook's one-off step, and `{call.code()}`, before compiling"
    because = (call.subject_node, call.subject)
    return Problem("a hook is removed here", "module-hook", advice, None, because)


@rule.on_call("Module.backward_hook()")
def backward_hooked(call: Call) -> Problem:
    advice = f"replace the backward hook of `{call.callee}` with a `torch.autograd.Function`"
    return Problem("this module has a backward hook", "module-hook", advice)


@rule.on_call("Tensor.register_hook")
def tensor_hooked(call: Call) -> Problem | None:
    tensor = tensor_in(call.subject)
    if tensor is None or tensor.traits & (Trait.STATE | Trait.INPUT | Trait.GUESSED):
        return None
    advice = f"pass `{call.code(call.subject_node)}` through a `torch.autograd.Function` instead"
    message = "a hook is registered on an intermediate tensor"
    return Problem(message, "activation-hook", advice, None, (call.subject_node, tensor))


@rule.on(Construct)
def hook_with_effect(construct: Construct) -> Problem | None:
    if construct.kind != "tensor-hook-effect":
        return None
    advice = f"return the tensor and read its gradient outside, in place of `{construct.code()}`"
    return Problem("a tensor hook changes outside state", "activation-hook-with-effect", advice)


def _kept(event: Store | Call, value: Value) -> Problem | None:
    for handle in held_by(value):
        if isinstance(handle, External) and handle.name in _HANDLES:
            needs = "activation-handle" if handle.name == _TENSOR_HANDLE else "stored-handle"
            if isinstance(event, Store) and event.owner is None:
                needs = "global-handle"
            advice = f"register the hook, and do `{event.code()}`, before compiling"
            return Problem("a hook's handle is kept", needs, advice)
    return None


@rule.on(Store)
def handle_stored(store: Store) -> Problem | None:
    return _kept(store, store.value)


@rule.on_call("list.append")
def handle_listed(call: Call) -> Problem | None:
    return _kept(call, call.arguments.first)
