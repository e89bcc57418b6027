"""Values that are hashed, as keys of dicts and members of sets."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.infer.domain.events import KeyUse
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Const,
    Tensor,
    Trait,
    Unknown,
    Value,
    held_by,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.objects import protocols
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame


def note_key(
    frame: Frame, node: ast.AST, container: Value, key: Value, access: Literal["read", "write"]
) -> None:
    if not frame.is_traced or type(key) is Const:
        return
    if frame.state.compilation.varying:
        pinning.key(frame, node, key)
    hashed = tensor_in(key) or scalar_with(key, Trait.ADDRESS)
    if hashed and not (type(hashed) is Tensor and hashed.traits & Trait.NUMPY):
        frame.emit(KeyUse(node, container, hashed, access))
    for part in held_by(key):
        if own := protocols.call_special(frame, part, "__hash__", node):
            if number := scalar_with(own, Trait.READ):
                frame.leave_gap(node, "hash", Unknown(Why.CAPTURED, number.origin))
        elif type(part) is Unknown:
            protocols.fall_through(frame, "hash", part, node)
