"""`unittest.mock.patch`, which sets an attribute for a time."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    External,
    Instance,
    Namespace,
    Partial,
    Value,
    constant,
)
from dynlint.infer.eval.objects import attributes
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.system import environment

MODEL = LibraryModel(concrete_only=True)
PATCH = "unittest.mock.patch"
"""The `external` of a patch, whose attributes say what it sets."""


def _patch(
    frame: Frame, owner: Value, name: Value, given: Arguments, place: int, node: ast.AST
) -> Value | None:
    if type(constant(name)) is not str:
        return None
    patch = Instance(None, PATCH, frame.origin(node), False)
    new = given.get(place, "new") or frame.unknown(Why.OPAQUE, node, "unittest.mock.MagicMock")
    patch.attributes.update(owner=owner, name=name, new=new)
    return patch


@MODEL.on(f"{PATCH}.object")
def _patch_object(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    return _patch(frame, given.at(0, "target"), given.at(1, "attribute"), given, 2, node)


@MODEL.on(PATCH)
def _patch_by_name(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    path, _, name = str(constant(given.at(0, "target"), "")).rpartition(".")
    if not path:
        frame.state.compilation.set_up_gaps.append(frame.unknown(Why.PATCHED, node, PATCH))
        return None
    first, *rest = path.split(".")
    if first != "__main__":
        return _patch(frame, environment.locate(frame, path, node), Const(name), given, 1, node)
    owner: Value = Namespace(frame.state.home)
    for part in rest:
        owner = frame.attribute(owner, part, node)
    return _patch(frame, owner, Const(name), given, 1, node)


@MODEL.on(f"{PATCH}.multiple", f"{PATCH}.dict")
def _patch_several(frame: Frame, given: Arguments, node: ast.AST) -> None:
    frame.state.compilation.set_up_gaps.append(frame.unknown(Why.PATCHED, node, PATCH))


@MODEL.on(f"{PATCH}().__call__")
def _call_patched(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    """Of a function that a patch decorates."""
    patch, function, *rest = given.positional
    assert type(patch) is Instance
    call_method(frame, patch, "start", given, node)
    try:
        return frame.call(function, Arguments(rest, given.keywords, given.more, given.open), node)
    finally:
        call_method(frame, patch, "stop", given, node)


def call_method(
    frame: Frame, patch: Instance, name: str, given: Arguments, node: ast.AST
) -> Value | None:
    held = patch.attributes
    owner, attribute = held["owner"], constant(held["name"])
    if name == "__call__":
        return Partial(External(f"{PATCH}().__call__"), Arguments([patch, given.first]))
    if name in ("start", "__enter__"):
        held["old"] = frame.attribute(owner, attribute, node)
        attributes.put(frame, owner, attribute, held["new"], node)
        return held["new"]
    if name in ("stop", "__exit__") and "old" in held:
        attributes.put(frame, owner, attribute, held["old"], node)
    return NONE
