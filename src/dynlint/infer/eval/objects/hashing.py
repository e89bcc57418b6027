"""Values that are hashed, as keys of dicts and members of sets."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.infer.domain.events import KeyUse
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Const,
    External,
    Instance,
    Tensor,
    Trait,
    Unknown,
    Value,
    held_by,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.objects import classes, protocols
from dynlint.infer.eval.state import pinning, support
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
    elif hashed:
        support.leave_unrecorded(frame, node, "hash")
    for part in held_by(key):
        if own := protocols.call_special(frame, part, "__hash__", node):
            if scalar_with(own, Trait.READ):
                support.check_form(frame, "python", "hash-of-read-number", node, "hash")
        elif type(part) is Unknown and part.kind == "new formatted text" and access == "read":
            support.check_form(frame, "python", "key-of-tensor-text", node, "hash")
        elif scalar_with(part, Trait.READ) and access == "write":
            frame.leave_gap(node, "hash", frame.unknown(Why.CAPTURED, node))
        elif type(part) is External and part.name.endswith("()"):
            frame.library.apply(frame, "hash", part, node)
        elif type(part) is Unknown or (
            type(part) is Instance and part.cls and classes.builtin_base(part.cls)
        ):
            protocols.fall_through(frame, "hash", part, node)
