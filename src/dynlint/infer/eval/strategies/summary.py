"""The strategy of a summary run."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from dynlint.infer.domain.lattice import as_scalar, kept, sequence
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Class, Const, Dict, Instance, Seq, Unknown, Value, constant
from dynlint.infer.eval.flow import exceptions
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import declarations, iteration
from dynlint.infer.eval.scopes import names, registries
from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.strategies import shared_objects, shortcuts, summary_calls
from dynlint.semantic.module import Module

_MAX_NAMES = 6


class SummaryStrategy:
    is_concrete = False
    longest_display = 64
    most_while_rounds = 0
    suspends_generators = False

    call_uncompiled = staticmethod(summary_calls.call_uncompiled)
    call_function = staticmethod(summary_calls.call_function)
    call_any = staticmethod(summary_calls.call_any)
    call_subgraph = staticmethod(calls.call_and_mark_effects)
    construct = staticmethod(shared_objects.construct)
    get_attribute = staticmethod(shared_objects.get)
    as_declared = staticmethod(declarations.filled)
    execute_try = staticmethod(exceptions.try_without_catching)

    def sequence(self, kind: str, items: Iterable[Value], rest: Value | None) -> Seq:
        return sequence(kind, list(items), rest)

    def mapping(
        self, frame: Frame, entries: dict[Any, Value], keys: Value | None, rest: Value | None
    ) -> Dict:
        return Dict(entries, keys, rest)

    def change(self, frame: Frame, node: ast.AST | None, old: Seq | Dict, new: Seq | Dict) -> None:
        """Containers have no aliases here, so whatever `node` names is bound anew."""
        if type(node) is ast.Name:
            scope = frame.parent
            while scope and node.id not in scope.variables:
                scope = scope.parent
            if node.id in frame.variables:
                frame.set(node.id, new)
            elif scope:
                scope.variables[node.id] = new
        elif type(node) is ast.Attribute:
            if narrowing.is_narrowed(frame, node):
                narrowing.refine(frame, node, new)
            owner = frame.value_of(node.value)
            if type(owner) is Instance:
                owner.attributes[node.attr] = new if owner.is_temporary else kept(new)

    def in_order(self, frame: Frame, value: Value, node: ast.AST) -> Seq:
        """One element stands for all, except in a tuple, to which nothing can have been added."""
        if type(value) is Seq and value.kind == "tuple" and value.items and value.is_complete:
            return value
        return Seq("list", (), iteration.element_of(frame, value, node))

    def rounds(self, frame: Frame, value: Value, node: ast.AST) -> Iterator[tuple[Value, bool]]:
        if type(value) is Seq and value.kind == "tuple" and not (value.items or value.rest):
            return
        listed = () if frame.loops or frame.is_traced else _names_in(value)
        for element in listed or [iteration.element_of(frame, value, node)]:
            yield element, False

    def is_certain(self, frame: Frame, branching: int) -> bool:
        return False

    def skips(self, frame: Frame, branch: ast.If) -> bool:
        return frame.tracer == "eager" and shortcuts.only_complains(branch)

    def execute_raise(self, frame: Frame, node: ast.Raise | ast.Assert) -> bool:
        return False

    def attempt(
        self, frame: Frame, error: str, action: Callable[[], Value]
    ) -> tuple[Value | None, bool]:
        return action(), False

    def complete_class(self, frame: Frame, cls: Class) -> Value:
        return cls

    def set_attribute(
        self, frame: Frame, owner: Value, name: str, value: Value, node: ast.AST
    ) -> None:
        if frame.is_traced and type(node) is ast.Attribute:  # later reads in this call see it
            narrowing.refine(frame, node, value)
        if type(owner) is Instance:
            shared_objects.put(frame, owner, name, value)

    def same_object(self, left: Value, right: Value) -> bool | None:
        """One value may stand for many objects, and one object may have several values."""
        return None

    def set_global(self, frame: Frame, name: str, value: Value) -> None:
        frame.set(name, value)

    def global_value(self, frame: Frame, module: Module, name: str, before: int) -> Value | None:
        def bound(statement: ast.stmt) -> Value:
            value = names.bound_by(frame, module, statement, name)
            if type(value) is Dict and not value.entries and not value.rest:
                value = registries.as_filled(frame, module, name) or value
                frame.state.imports.bound[statement, name] = value
            return value

        value = names.combine(module.bindings.of(name), before, bound)
        if type(value) is Const and name in module.rebound_globals:
            return as_scalar(value) or Unknown(Why.PLAIN, None, name)
        return value

    def after_import(self, frame: Frame, module: Module) -> None:
        """Nothing: a summary run executes only the statements that bind the names it reads."""

    def is_available(self, frame: Frame, package: str) -> bool | None:
        """Some user of the class may have any package."""
        return None

    def keeps_gap(self, cause: Unknown) -> bool:
        """Only missing packages are worth telling of. The concrete run knows more of the rest."""
        return cause.why == Why.IMPORT


def _names_in(iterable: Value) -> tuple[Value, ...]:
    """A short list of names is gone through one by one, as they often name attributes."""
    if type(iterable) is not Seq or iterable.rest or len(iterable.items) > _MAX_NAMES:
        return ()
    return iterable.items if all(type(constant(i)) is str for i in iterable.items) else ()
