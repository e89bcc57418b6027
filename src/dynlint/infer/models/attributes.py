"""The attributes of values that have no class in source: plain data, unknowns, odd tensors."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    Dict,
    External,
    Method,
    Partial,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    lost_with,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models import numpy, operations
from dynlint.infer.models.python import (
    types,
)
from dynlint.infer.models.system import paths
from dynlint.infer.models.torch import (
    tensors,
    versions,
)
from dynlint.infer.models.torch.restrictions import (
    unusual,
)
from dynlint.torchdb.tables import names, return_kinds

_OF_PLAIN_DATA = frozenset([*dir(str), *dir(list), *dir(dict)])


_OF_OTHER_SEQUENCES = ("numel", "appendleft", "popleft", "rotate", "_replace")


def of_unusual(frame: Frame, tensor: Tensor, name: str, node: ast.AST) -> Value | None:
    unusual.check_use(frame, tensor, node)
    is_array = (
        tensor.traits & Trait.NUMPY and frame.is_traced and f"Tensor.{name}" not in return_kinds()
    )
    own = (numpy.attribute if is_array else unusual.own_attribute)(frame, tensor, name, node)
    return own or tensors.attribute(frame, tensor, name, node)


def of_unknown(frame: Frame, owner: Unknown | Scalar, name: str, node: ast.AST) -> Value | None:
    method = (
        f"{owner.subject}().{name}" if type(owner) is Unknown and owner.why == Why.IMPORT else ""
    )
    if method and frame.library.listens_for(frame, method):
        return External(method, owner.origin)
    if name in names("tensor-attributes") or name in names("tensor-results"):
        guess = Tensor(frame.origin(node, "it is used as one"), traits=Trait.GUESSED)
        return tensors.attribute(frame, guess, name, node)
    if name == "device":
        return tensors.DEVICE
    if isinstance(owner, Scalar):
        return Method(owner, name)
    if name in ("dtype", "is_cuda", "requires_grad", "training"):
        return Unknown(Why.PLAIN, owner.origin, name)
    if name == "compile" and not frame.is_traced:
        return Method(owner, name)
    is_plain = owner.why == Why.PLAIN and name in _OF_PLAIN_DATA
    return Method(owner, name) if is_plain else owner.as_role()


def of_plain_value(frame: Frame, owner: Value, name: str, node: ast.AST) -> Value | None:
    if name == "__class__":
        return types.type_of(frame, Arguments([owner]), node)
    if type(owner) is Const:
        if owner.member and name in ("name", "value"):
            cls, own = owner.member
            return Const(own) if name == "name" else members.own_member(frame, cls, own)
        if owner.member and (method := members.member(frame, owner.member[0].mro, name)):
            return Partial(method, Arguments([owner]))
        found = versions.attribute(owner, name) or paths.attribute(frame, owner, name)
        return found or (Method(owner, name) if hasattr(owner.value, name) else None)
    if type(owner) is Slice and name in ("start", "stop", "step"):
        return owner.bounds[("start", "stop", "step").index(name)]
    if type(owner) is Slice and name == "indices":
        return Method(owner, name)
    if (
        type(owner) is Seq
        and owner.maker
        and (known := operations.apply(frame, f".{name}", owner, node))
    ):
        return known
    if type(owner) is Seq:
        samples = [list, set] if owner.kind in ("list", "set") else [tuple]
        has_it = any(hasattr(each, name) for each in samples) or name in _OF_OTHER_SEQUENCES
        return Method(owner, name) if has_it else None
    if type(owner) is Dict or type(owner) is Scalar:
        return Method(owner, name) if hasattr(dict if type(owner) is Dict else str, name) else None
    return lost_with(owner)
