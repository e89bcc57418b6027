"""The `__dict__` of a class or of a module, read only as far as each question needs."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import switchable
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Namespace,
    Partial,
    Value,
    constant,
    name_of,
)
from dynlint.infer.eval.objects import attributes, containers, members
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.python import functions, methods
from dynlint.torchdb import tables

MODEL = LibraryModel()
_MAX_LISTED = 80
"""Each name may cost the parse of a file."""
_ACTIVATIONS = "torch.nn.modules.activation"


def call_method(frame: Frame, table: Partial, name: str, given: Arguments, node: ast.AST) -> Value:
    owner, key, known = table.arguments.first, constant(given.first), None
    if not name_of(table.function).endswith("__dict__"):
        return UNMODELLED
    if name in ("get", "__contains__", "__getitem__") and type(key) is str:
        known = _around(frame, owner, key)
    elif name in ("keys", "values", "items") and type(owner) is Namespace:
        known = _whole(frame, owner)
    elif name in ("__setitem__", "update") and type(owner) is Namespace:
        added = (
            containers.with_entry(frame.mapping({}), given.first, given.at(1))
            if name != "update"
            else given.first
        )
        _update(frame, owner, added, node)
        return NONE
    return methods.call_dict_method(frame, known, name, given, node) if known else UNMODELLED


def _update(frame: Frame, owner: Namespace, added: Value, node: ast.AST) -> None:
    """A store under an unknown name may replace any of the program's constants."""
    entries = added.entries if type(added) is Dict else {}
    for name, value in entries.items():
        if type(name) is str:
            attributes.put(frame, owner, name, value, node)
    module = frame.state.module(owner.path)
    if module and not (type(added) is Dict and added.is_complete):
        variables = frame.state.imports.resolved[module]
        variables.update({n: switchable(v, n) for n, v in variables.items() if type(v) is Const})


def _is_script(frame: Frame, owner: Namespace) -> bool:
    script = frame.state.imports.script
    return script is not None and script.path == owner.path


def _around(frame: Frame, owner: Value, name: str) -> Dict | None:
    if type(owner) is Namespace:  # What it seems to lack may be set in a way that isn't followed.
        found = names.member_of(frame, owner, name)
        if found is None and not _is_script(frame, owner):
            return None
        return Dict({name: found} if found else {}, live=True)
    assert type(owner) is Class
    found = members.member(frame, [owner], name)
    if name == "__annotations__":
        found = functions.class_attribute(frame, owner, name, owner.node)
    return Dict({name: found} if found else {}, live=True)


def _whole(frame: Frame, owner: Namespace) -> Dict | None:
    module = frame.state.module(owner.path) if owner.path.endswith(".py") else None
    if module and _is_script(frame, owner):  # the variables that it has set so far
        variables = frame.state.imports.resolved[module]
        return Dict({n: v for n, v in variables.items() if n.isidentifier()}, live=True)
    bound = list(module.bindings.every()) if module else []
    if not bound or "*" in bound or len(bound) > _MAX_LISTED:
        return None
    found = {name: names.member_of(frame, owner, name) or UNMODELLED for name in bound}
    return Dict(found, live=True)


@MODEL.on(f"{_ACTIVATIONS}.__dict__.values")
def _activations(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Libraries search it for the layer that a setting names."""
    listed = sorted(tables.names("activation-layers"))
    return frame.sequence("list", [External(f"torch.nn.{name}") for name in listed])
