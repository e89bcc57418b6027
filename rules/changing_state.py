"""Python state that changes on every call.

Dynamo bakes a module's Python ints, and the lengths of its lists, into the graph. A counter or a
growing list makes each call compile again, until the limit is reached and the code stays eager.

Keep counters in a buffer and update it in place. Collect results outside the compiled code.
"""

from dynlint.api import (
    Call,
    Instance,
    Problem,
    Rule,
    Store,
    constant,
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
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, x):
        self.steps.add_(1)
        return x * self.steps
"""

rule = Rule("DYN502", "changing-state", __doc__, BAD, GOOD)


@rule.on(Store)
def counted(store: Store) -> Problem | None:
    old = options_of(store.previous) if store.previous else ()
    is_int = any(type(constant(o)) is int or getattr(o, "type", "") == "int" for o in old)
    if not is_int or tensor_in(store.value) or not store.outlives_call:
        return None
    if store.owner is None:
        needs = "global-counter"
    elif isinstance(store.owner, Instance) and store.owner.is_module:
        needs = "module-counter"
    else:
        return None
    advice = f"make `{store.code()}` a buffer and update it with `.add_(...)`"
    return Problem(f"`{store.code()}` is a Python counter", needs, advice)


@rule.on_call("list.append", "list.extend", "list.insert")
def grown(call: Call) -> Problem | None:
    if not call.outlives_call:
        return None
    name = receiver_code(call, "the list")
    advice = f"return the value and add it to `{name}` outside, or write into a fixed-size buffer"
    return Problem(f"`{name}` grows on every call", "growing-list", advice)
