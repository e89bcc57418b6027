"""Assignments to names, attributes and items."""

from __future__ import annotations

import ast

from dynlint.infer import (
    attributes,
    calls,
    containers,
    declarations,
    expressions,
    narrowing,
    operators,
    subscripts,
)
from dynlint.infer.domain.events import Call, Store
from dynlint.infer.domain.lattice import join, join_all, kept, one_of_many
from dynlint.infer.domain.values import (
    UNKNOWN,
    Arguments,
    Instance,
    Seq,
    Unknown,
    Value,
    options_of,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.infer.shortcuts import Deferred


def execute_assignment(frame: Frame, node: ast.Assign) -> bool:
    source, targets = node.value, node.targets
    is_attribute = type(targets[0]) is ast.Attribute and len(targets) == 1
    if is_attribute and not frame.recording and not _is_narrowed(frame, targets[0]):
        value = expressions.evaluate_for(frame, source, "attribute")
    else:
        value = expressions.evaluate(frame, source)
    for target in targets:
        previous = _previous(frame, target, source) if type(source) is ast.BinOp else None
        assign(frame, target, value, previous)
    return True


def _is_narrowed(frame: Frame, target: ast.expr) -> bool:
    return bool(frame.paths) and narrowing.path_of(target) in frame.variables


def _previous(frame: Frame, target: ast.expr, source: ast.expr) -> Value | None:
    """The old value, in `self.n = self.n + 1`."""
    if type(source) is ast.BinOp and isinstance(source.op, ast.Mod):
        source = source.left
    if type(source) is ast.BinOp and isinstance(source.op, (ast.Add, ast.Sub, ast.Mult)):
        path = narrowing.path_of(target)
        if path and path == narrowing.path_of(source.left):
            return frame.value_of(source.left)
    return None


def execute_annotated(frame: Frame, node: ast.AnnAssign) -> bool:
    if node.value:
        value = expressions.evaluate(frame, node.value)
        if type(value) is Unknown:
            value = declarations.declared(frame, node.annotation)
        assign(frame, node.target, value)
    return True


def execute_augmented(frame: Frame, node: ast.AugAssign) -> bool:
    target = node.target
    if isinstance(target, ast.Subscript):
        subscripts.update_item(frame, node, target)
        return True
    old = expressions.evaluate(frame, target)
    operand = expressions.evaluate(frame, node.value)
    if type(old) is Seq and old.kind == "list" and isinstance(node.op, ast.Add):
        if old.stored:
            frame.emit(Call(node, "list.extend", Arguments([operand]), old))
        write_back(frame, target, containers.extended(frame, old, operand, node, old.stored))
    else:
        assign(frame, target, operators.binary(frame, node, node.op, old, operand), old)
    return True


def assign(frame: Frame, target: ast.expr, value: Value, previous: Value | None = None) -> None:
    if type(target) is ast.Name:
        name = target.id
        if name in frame.outer:
            _assign_outer(frame, target, value, previous)
        if name in frame.paths:
            _forget_paths(frame, name)
        frame.set(name, value)
    elif type(target) is ast.Attribute:
        owner = expressions.evaluate(frame, target.value)
        if type(owner) is Instance and (setter := attributes.setter(frame, owner, target.attr)):
            if type(value) is not Deferred:
                calls.call(frame, setter, Arguments([value]), target)
            return
        if frame.recording:
            store = Store(target, owner, target.attr, value, previous)
            store.is_new = type(owner) is Instance and attributes.is_unset(
                frame, owner, target.attr
            )
            frame.emit(store)
            if previous is None and type(owner) is Instance:
                owner.restarted.add(target.attr)
            narrowing.refine(frame, target, value)
        elif _is_narrowed(frame, target):
            narrowing.refine(frame, target, value)
        for option in options_of(owner):
            if type(option) is Instance:
                attributes.store(frame, option, target.attr, value)
    elif type(target) is ast.Subscript:
        subscripts.assign_item(frame, target, value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        _unpack(frame, target, value)


def _forget_paths(frame: Frame, name: str) -> None:
    for path in sorted(frame.paths[name]):
        if path in frame.variables:
            frame.set(path, UNKNOWN)


def _assign_outer(frame: Frame, target: ast.Name, value: Value, previous: Value | None) -> None:
    if frame.outer[target.id] == "global":
        frame.emit(Store(target, None, target.id, value, previous))
        return
    scope = frame.parent
    while scope and target.id not in scope.variables:
        scope = scope.parent
    if scope:
        scope.variables[target.id] = join(scope.variables[target.id], value)


def _unpack(frame: Frame, target: ast.Tuple | ast.List, value: Value) -> None:
    sources = [containers.as_sequence(frame, option, target) for option in options_of(value)]
    known = [source for source in sources if source is not None]
    count = len(target.elts)
    after_star = False
    for index, element in enumerate(target.elts):
        if isinstance(element, ast.Starred):
            after_star = True
            rest = [containers.any_item(Seq("list", s.items[index:], s.rest)) for s in known]
            assign(frame, element.value, Seq("list", (), join_all(rest)))
        else:
            place = index - count if after_star else index
            item = join_all([containers.item_at(source, place) for source in known])
            assign(frame, element, one_of_many(item) if len(known) > 1 else item)


def write_back(frame: Frame, node: ast.expr, changed: Value) -> None:
    """Record a change to the container that `node` names, since containers are plain values."""
    if type(node) is ast.Name:
        scope: Frame | None = frame
        while scope and node.id not in scope.variables:
            scope = scope.parent
        if scope is frame:
            frame.set(node.id, changed)
        elif scope:
            scope.variables[node.id] = changed
    elif type(node) is ast.Attribute:
        if _is_narrowed(frame, node):
            narrowing.refine(frame, node, changed)
        owner = frame.value_of(node.value)
        if type(owner) is Instance and not tensor_in(changed):
            owner.attributes[node.attr] = changed if owner.is_temporary else kept(changed)
