"""Python state that changes on every call.

Dynamo bakes a module's Python ints, and the lengths of its lists, into the graph. A counter or a
growing list makes each call compile again, until the limit is reached and the code stays eager. So
does a list that shrinks. If many blocks are compiled one by one, so does an int or a string that
differs between them. Under `fullgraph=True` the limit is an exception, so there these are errors.
Through torch 2.9, export also refuses code that stores tensors or new attributes on the module.

Keep counters in a buffer and update it in place; `persistent=False` keeps it out of the
`state_dict`. Collect results outside the compiled code.
"""

from dynlint.api import (
    Call,
    Class,
    Construct,
    Instance,
    Problem,
    Recompile,
    Rule,
    Seq,
    Store,
    Value,
    constant,
    holds_tensor,
    is_never_emptied,
    is_never_refilled,
    is_on_self,
    options_of,
    receiver_code,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.steps = 0

    def forward(self, x):
        self.steps += 1
        return x * self.steps
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("steps", torch.zeros(()), persistent=False)

    def forward(self, x):
        self.steps.add_(1)
        return x * self.steps.clone()
"""

rule = Rule("DYN502", "changing-state", __doc__, BAD, GOOD)
rule.in_logs(
    cause="a Python value kept on an object or in a global differs between calls",
    rewrite="keep a counter as a tensor buffer, and update lists and caches outside the compiled "
    "code",
)


def _on_module(owner: Value | None) -> bool:
    return isinstance(owner, Instance) and owner.is_module and not owner.is_temporary


@rule.on(Store)
def counted(store: Store) -> Problem | None:
    old = options_of(store.previous) if store.previous else ()
    kinds = {getattr(each, "type", None) or type(constant(each)).__name__ for each in old}
    if kinds.isdisjoint({"int", "float"}) or tensor_in(store.value) or not store.outlives_call:
        return None
    if store.owner is None:
        needs = "global-counter"
    elif (
        isinstance(store.owner, Instance)
        and store.owner.is_exact_class
        and not store.owner.is_temporary
    ):
        needs = "module-counter"
    elif isinstance(store.owner, Class):
        needs = "class-counter"
    else:
        return None
    advice = f"make `{store.code()}` a buffer and update it with `.add_(...)`"
    needs = needs if "int" in kinds else "float-counter"
    return Problem(f"`{store.code()}` is a Python counter", needs, advice)


@rule.on(Store)
def assigned_to_class(store: Store) -> Problem | None:
    if not isinstance(store.owner, Class):
        return None
    advice = f"keep `{store.code()}` on the module, as a buffer"
    return Problem(f"`{store.code()}` is set on a class", "class-attribute", advice)


@rule.on(Store)
def assigned(store: Store) -> Problem | None:
    if not _on_module(store.owner) or store.in_constructor or store.is_buffer:
        return None
    is_list = isinstance(store.value, Seq) and store.value.kind == "list"
    if is_list or holds_tensor(store.value):
        needs = "tensor-attribute"
    elif store.is_new:
        needs = "module-structure"
    else:
        return None
    advice = f"register `{store.code()}` as a buffer and update it in place, or return the value"
    return Problem(f"`{store.code()}` is set on the module", needs, advice)


@rule.on_call("list.append", "list.extend", "list.insert")
def grown(call: Call) -> Problem | None:
    if not is_never_emptied(call):
        return None
    name = receiver_code(call, "the list")
    advice = f"return the value and add it to `{name}` outside, or write into a fixed-size buffer"
    return Problem(f"`{name}` grows on every call", "growing-list", advice)


@rule.on_call("list.pop", "list.popleft")
def drained(call: Call) -> Problem | None:
    if not is_never_refilled(call):
        return None
    name = receiver_code(call, "the list")
    advice = f"take the value from `{name}` outside the compiled code, and pass it in as a tensor"
    return Problem(f"`{name}` shrinks on every call", "growing-list", advice)


@rule.on(Recompile)
def counted_to_the_limit(event: Recompile) -> Problem | None:
    subject = event.subject
    if event.cause == "block":
        advice = f"keep {subject} in a buffer, or raise `torch._dynamo.config.recompile_limit`"
        message = f"{subject} differs among more modules than the limit of {event.limit} graphs"
        return Problem(message, "changing-value", advice)
    if event.cause != "state":
        return None
    advice = f"keep {subject} in a tensor, or change it outside the compiled code and pass a tensor"
    return Problem(f"compiled code changes {subject} on every call", "changing-value", advice)


@rule.on_call("list.append", "dict.__setitem__")
def added(call: Call) -> Problem | None:
    if not is_on_self(call):
        return None
    name = receiver_code(call, "")
    return Problem(f"`{name}` is added to", "module-structure", f"fill `{name}` in `__init__`")


@rule.on(Construct)
def under_checkpoint(construct: Construct) -> Problem | None:
    if construct.kind == "backward-effect":
        advice = f"move `{construct.code()}` out of `backward`, to a hook on a parameter"
        return Problem("a Function's `backward` changes outside state", construct.kind, advice)
    if construct.kind != "checkpoint-effect":
        return None
    advice = f"return the value, and do `{construct.code()}` outside the checkpointed function"
    return Problem("checkpointed code changes outside state", "checkpoint-effect", advice)
