"""A dict or set is keyed by tensors.

Tensors hash by identity, which a trace doesn't keep. A local `{y: 5}` fails on torch 2.1 and traces
from 2.3. A set of tensors on `self` or in a global still splits the graph, and a cache keyed by an
input or by its `id` compiles again on every call.

Use a name or an index as the key.
"""

from dynlint.api import (
    Call,
    Dict,
    External,
    KeyUse,
    Problem,
    Rule,
    Scalar,
    Seq,
    Tensor,
    Trait,
    is_on_self,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(4))
        self.frozen = {self.scale}

    def forward(self, x):
        return x * (0.0 if self.scale in self.frozen else self.scale)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(4))
        self.frozen = {"scale"}

    def forward(self, x):
        return x * (0.0 if "scale" in self.frozen else self.scale)
"""

rule = Rule("DYN302", "tensor-dict-key", __doc__, BAD, GOOD)
rule.in_logs(
    cause="a tensor, or its identity, is the key of a dict or a set",
    rewrite="key by a name or an index instead",
    line=r"\{\s*[A-Za-z_][\w.]*\s*:|[\[{](?:id\(|[\w.]+\.data_ptr\()",
)


def _needs(use: KeyUse) -> str | None:
    container, key = use.container, use.key
    if isinstance(container, External):
        return "weak-tensor-dict" if "WeakTensorKey" in container.name else None
    assert isinstance(container, Dict | Seq) and isinstance(key, Tensor | Scalar)
    is_state = key.traits & Trait.STATE
    if isinstance(key, Scalar):
        if container.stored and is_state:
            return "parameter-id-key"
        return "input-id" if key.traits & Trait.INPUT else None
    if not container.stored:
        return "local-tensor-key"
    if isinstance(container, Seq):
        return "stored-set-grows" if use.access == "write" else "stored-set-of-tensors"
    if use.access == "read":
        return "parameter-key-in-export" if is_state and container.keys != container.rest else None
    if is_state:
        return None
    return "self-cache-keyed-by-tensor" if is_on_self(use) else "cache-keyed-by-tensor"


@rule.on(KeyUse)
def check(use: KeyUse) -> Problem | None:
    needs = _needs(use)
    if needs is None:
        return None
    key = "a tensor" if isinstance(use.key, Tensor) else "a tensor's `id`"
    advice = f"use a name or an index as the key, in place of `{use.code(use.key_node)}`"
    return Problem(f"{key} is used as a key", needs, advice, None, (use.key_node, use.key))


@rule.on_call("builtins.id")
def identified(call: Call) -> Problem | None:
    if tensor := tensor_in(call.subject):
        advice = f"identify `{call.code(call.subject_node)}` by a name or an index"
        return Problem(
            "a tensor's `id` is taken", "tensor-id", advice, None, (call.subject_node, tensor)
        )
    return None
