"""`torch.utils._pytree`, on trees that are wholly known."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    Dict,
    Instance,
    Seq,
    Tensor,
    Value,
    attributes_of,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel()
_PYTREE = "torch.utils._pytree"
_SAMPLE = "the tree"
_MAX_NESTING = 6


def _leaves(tree: Value, depth: int = 0) -> list[Value] | None:
    """The leaves of a tree, or None if it holds an object, which may be registered as a node."""
    if isinstance(tree, (Tensor, Const)):
        return [tree]
    if depth == _MAX_NESTING or not isinstance(tree, (Seq, Dict)) or not tree.is_complete:
        return None
    if isinstance(tree, Seq) and tree.kind not in ("list", "tuple"):
        return None
    parts = tree.items if isinstance(tree, Seq) else tree.entries.values()
    inner = [_leaves(part, depth + 1) for part in parts]
    return None if None in inner else [leaf for each in inner for leaf in each or ()]


def _rebuilt(frame: Frame, tree: Value, leaves: Iterator[Value]) -> Value:
    if type(tree) is Seq:
        return frame.sequence(tree.kind, [_rebuilt(frame, each, leaves) for each in tree.items])
    if type(tree) is Dict:
        return frame.mapping({k: _rebuilt(frame, each, leaves) for k, each in tree.entries.items()})
    return next(leaves)


@MODEL.on(f"{_PYTREE}.tree_flatten")
def _flatten(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    leaves = _leaves(arguments.first)
    if leaves is None or arguments.get(1, "is_leaf"):
        return None
    spec = Instance(None, "", frame.origin(node), False)
    spec.attributes[_SAMPLE], spec.is_exact_class = (
        _rebuilt(frame, arguments.first, iter(leaves)),
        False,
    )
    return Seq("tuple", [frame.sequence("list", leaves), spec])


@MODEL.on(f"{_PYTREE}.tree_unflatten")
def _unflatten(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    leaves, sample = arguments.first, attributes_of(arguments.get(1)).get(_SAMPLE)
    if sample is None or type(leaves) is not Seq or not leaves.is_complete:
        return None
    fits = len(leaves.items) == len(_leaves(sample) or ())
    return _rebuilt(frame, sample, iter(leaves.items)) if fits else None


@MODEL.on(f"{_PYTREE}.tree_map")
def _map(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    leaves = _leaves(arguments.at(1))
    if leaves is None or len(arguments.positional) > 2 or arguments.keywords:
        frame.leave_gap(node, "call", frame.unknown(Why.ELEMENT, node))
        return None
    mapped = [frame.call(arguments.first, Arguments([leaf]), node) for leaf in leaves]
    return _rebuilt(frame, arguments.at(1), iter(mapped))
