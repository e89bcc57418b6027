"""What one trace reads and changes of the state that it found.

Dynamo guards a graph on the values that tracing it read. This is the record from which
models/torch/compiled/cache makes the same guards. It also lets a trace be taken back.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from dynlint.infer.domain.values import CLOCK, Class, Dict, Instance, Namespace, Scope, Seq, Value
from dynlint.infer.domain.whole_run import Place

if TYPE_CHECKING:
    from dynlint.semantic.module import Module


class Read(NamedTuple):
    value: Value | None
    """As it was before the trace. None if it was absent."""
    place: Place | None
    """None if the trace only wrote it."""


class Reads:
    def __init__(self) -> None:
        self.began = next(CLOCK)
        self.attributes: defaultdict[Instance, dict[str, Read]] = defaultdict(dict)
        self.names: dict[tuple[Module | Class | Scope, str], Read] = {}
        """Globals, attributes of classes and variables of enclosing functions."""
        self.evaluated: set[Value] = set()
        """Dynamo guards an item or an argument only once the code has looked at it."""
        self.contents: dict[Seq | Dict, Seq | Dict] = {}
        """What each container that the trace changed held before."""
        self.written: dict[tuple[Instance | Module | Class, str], Value | None] = {}
        """What each attribute or global that the trace set held before."""

    def note_attribute(self, owner: Instance, name: str, place: Place | None) -> None:
        if owner.born < self.began and name not in (known := self.attributes[owner]):
            known[name] = Read(stored_on(owner, name), place)

    def note_frame(
        self, scope: Scope, seen: dict[ast.AST, Value], modules: dict[str, Module | None]
    ) -> None:
        """Call when a traced function ends, with what each of its expressions gave."""
        self.evaluated.update(seen.values())
        local, leftovers, names = scope.variables, scope.leftovers, self.names
        for node, value in seen.items():
            owner: Module | Class | Scope | None = None
            if type(node) is ast.Name and node.id not in local and node.id not in leftovers:
                name, owner = node.id, enclosing(scope.parent, node.id) or scope.module
            elif type(node) is ast.Attribute:
                name, base = node.attr, seen.get(node.value)
                owner = base if type(base) is Class else None
                owner = modules.get(base.path) if type(base) is Namespace else owner
            if owner and (owner, name) not in names:
                names[owner, name] = Read(value, Place(scope.module, scope.function, node, True))


def enclosing(scope: Scope | None, name: str) -> Scope | None:
    """The function that has this variable. A script's own variables are globals."""
    while scope and scope.function and name not in scope.variables:
        scope = scope.parent
    return scope if scope and scope.function else None


def stored_on(owner: Instance, name: str) -> Value | None:
    """An attribute, submodule or attribute of its class, without running any code."""
    if name in owner.attributes:
        return owner.attributes[name]
    if owner.is_module and type(owner.contents) is Dict and name in owner.contents.entries:
        return owner.contents.entries[name]
    for ancestor in owner.cls.mro if owner.cls else ():
        if name in ancestor.attributes:
            return ancestor.attributes[name]
    return None
