"""Runs a model before and after its rewrites, and says how the two differ."""

from __future__ import annotations

import os
from typing import NamedTuple

BACKEND = os.environ.get("DYNLINT_BACKEND", "aot_eager")
"""What the tests compile rewritten code with. `.ci/slow` runs them again under Inductor."""


class Behaviour(NamedTuple):
    numbers: list
    """Outputs, what became of the inputs and the state, and gradients."""
    layout: list
    """Each output's strides, and what it shares memory with."""


class Failure(NamedTuple):
    kind: type
    message: str


def behaviour(torch, build, given, with_gradients=True):
    """`build` gives the model. Afterwards a draw is made, to see that the stream is the same."""
    torch.manual_seed(0)
    leaves = [_leaf(torch, each, with_gradients) for each in given]
    # Autograd lets the model write to a copy, though not to a leaf.
    copies = [
        torch.empty_strided(t.shape, t.stride(), dtype=t.dtype).copy_(t)
        if torch.is_tensor(t)
        else t
        for t in leaves
    ]
    try:
        model = build()
        with torch.set_grad_enabled(with_gradients):
            results = torch.utils._pytree.tree_leaves(model(*copies))
            outputs = [torch.as_tensor(each) for each in results if each is not None]
            flat = torch.cat([each.flatten().real.float() for each in outputs])
            if flat.requires_grad:
                (flat * torch.linspace(1, 2, len(flat))).sum().backward()
    except Exception as error:
        return Failure(type(error), str(error))
    held = [*filter(torch.is_tensor, copies), *model.state_dict().values()]
    sources = [*filter(torch.is_tensor, leaves), *model.parameters()]
    gradients = [torch.zeros_like(t) if t.grad is None else t.grad for t in sources]
    layout = [
        (each.stride(), [each.untyped_storage() is t.untyped_storage() for t in held])
        for each in outputs
    ]
    return Behaviour([*outputs, *held, *gradients, torch.rand(())], layout)


def _leaf(torch, value, with_gradients):
    if not torch.is_tensor(value):
        return value
    return value.detach().requires_grad_(with_gradients and value.is_floating_point())


def mismatch(torch, old: Behaviour, new: Behaviour, tolerance: float, check_dtype=True) -> str:
    close = {"rtol": tolerance, "atol": tolerance, "check_dtype": check_dtype}
    try:
        torch.testing.assert_close(new.numbers, old.numbers, equal_nan=True, **close)
    except AssertionError as error:
        return " ".join(str(error).split())
    return ""
