"""Assignments to names, attributes and items."""

from __future__ import annotations

import ast

from dynlint.infer.domain import measures
from dynlint.infer.domain.events import Call, Store
from dynlint.infer.domain.lattice import join, join_all, one_of_many
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    UNTRACKED,
    Arguments,
    Dict,
    Function,
    Instance,
    Method,
    Seq,
    Trait,
    Unknown,
    Value,
    options_of,
    tensor_in,
    traits_of,
)
from dynlint.infer.eval.expressions import displays, operators, subscripts
from dynlint.infer.eval.objects import (
    attributes,
    containers,
    declarations,
    generators,
    iteration,
    members,
    protocols,
)
from dynlint.infer.eval.state import narrowing, support
from dynlint.infer.eval.state.frame import Frame

_REPLACED_PARTS = {"__class__": "class-assignment", "__dict__": "dict-assignment"}


def execute_assignment(frame: Frame, node: ast.Assign) -> bool:
    source, targets = node.value, node.targets
    is_attribute = type(targets[0]) is ast.Attribute and len(targets) == 1
    if is_attribute and not frame.is_traced and not narrowing.is_narrowed(frame, targets[0]):
        value = frame.evaluate_for(source, "attribute")
    elif type(source) is ast.GeneratorExp and generators.holds_back(frame):
        value = displays.kept_generator(frame, source)
    else:
        value = frame.evaluate(source)
    for target in targets:
        previous = _previous(frame, target, source) if type(source) is ast.BinOp else None
        assign(frame, target, value, previous)
    return True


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
        value = frame.evaluate(node.value)
        if type(value) is Unknown and not value.kind:
            said = declarations.declared(frame, node.annotation)
            value = frame.strategy.as_declared(said, value.as_role())
        assign(frame, node.target, value)
    return True


def execute_augmented(frame: Frame, node: ast.AugAssign) -> bool:
    target = node.target
    if isinstance(target, ast.Subscript):
        subscripts.update_item(frame, node, target)
        return True
    old, operand = frame.evaluate(target), frame.evaluate(node.value)
    if type(old) is Seq and old.kind == "list" and isinstance(node.op, ast.Add):
        if old.stored:
            frame.emit(Call(node, "list.extend", Arguments([operand]), old))
        added = iteration.elements(frame, operand, node)
        protocols.change(frame, node, target, old, containers.extended(old, added, old.stored))
    elif type(old) is Instance and old.is_module and isinstance(node.op, ast.Add):
        frame.call(Method(old, "extend"), Arguments([operand]), node)
    else:
        new = operators.in_place(frame, node, node.op, old, operand)
        if type(old) is Dict and type(new) is Dict:
            protocols.change(frame, node, target, old, new)
        else:
            assign(frame, target, new, old)
    return True


def execute_deletion(frame: Frame, node: ast.Delete) -> bool:
    for target in node.targets:
        _delete(frame, target)
    return True


def _delete(frame: Frame, target: ast.expr) -> None:
    match target:
        case ast.Subscript(base, index):
            subscripts.delete(frame, target, frame.evaluate(base), frame.evaluate(index))
        case ast.Attribute(owner, name):
            attributes.delete(frame, frame.evaluate(owner), name, target)
        case ast.Name(name) if frame.outer.get(name) == "global":
            support.check_form(frame, "python", "delete-global", target)
        case ast.Name(name) if name in frame.outer:
            frame.leave_gap(target, "statement", frame.unknown(Why.FORM, target))
        case ast.Name(name):
            frame.set(name, frame.unknown(Why.NAME, target, name))
        case ast.Tuple(targets) | ast.List(targets):
            for each in targets:
                _delete(frame, each)


def assign(frame: Frame, target: ast.expr, value: Value, previous: Value | None = None) -> None:
    if type(target) is ast.Name:
        name = target.id
        if name in frame.outer:
            _assign_outer(frame, target, value, previous)
            return
        if name in frame.paths:
            _forget_paths(frame, name)
        frame.set(name, value)
    elif type(target) is ast.Attribute:
        _assign_attribute(frame, target, value, previous)
    elif type(target) is ast.Subscript:
        subscripts.assign_item(frame, target, value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        _unpack(frame, target, value)


def _assign_attribute(
    frame: Frame, target: ast.Attribute, value: Value, previous: Value | None
) -> None:
    owner, name = frame.evaluate(target.value), target.attr
    if type(owner) is Instance and (setter := members.setter(owner, name)):
        frame.call(setter, Arguments([value]), target)
        return
    if frame.is_traced:
        store = Store(target, owner, name, value, previous)
        store.is_new = type(owner) is Instance and attributes.is_unset(frame, owner, name)
        frame.emit(store)
        if name in _REPLACED_PARTS and type(owner) is Instance:
            support.check_form(frame, "python", _REPLACED_PARTS[name], target, "set-attribute")
        elif _may_be_refused(owner, name, value, previous):
            frame.leave_gap(target, "set-attribute", frame.unknown(Why.FORM, target))
        if previous is None and type(owner) is Instance:
            owner.restarted.add(name)
    if narrowing.is_narrowed(frame, target):
        narrowing.refine(frame, target, value)
    attributes.put(frame, owner, name, value, target)


def _may_be_refused(owner: Value, name: str, value: Value, previous: Value | None) -> bool:
    if name == "data" and tensor_in(owner):  # a state's traces if the dtype stays
        old, new = tensor_in(owner), tensor_in(value)
        is_alike = bool(
            old and new and old.dtype and old.dtype == new.dtype and old.traits & Trait.BUFFER
        )
        return not is_alike and (previous is None or not traits_of(owner) & Trait.PARAMETER)
    # Dynamo can't rebuild a lambda that was a default argument, should its holder be returned.
    scope = value.closure if type(value) is Function else None
    is_default = scope is not None and scope.function is None
    return is_default and type(owner) is Instance and owner.is_temporary


def _forget_paths(frame: Frame, name: str) -> None:
    for path in sorted(frame.paths[name]):
        if path in frame.variables:
            frame.set(path, UNTRACKED)
    del frame.paths[name]


def _assign_outer(frame: Frame, target: ast.Name, value: Value, previous: Value | None) -> None:
    name = target.id
    if frame.outer[name] == "global":
        frame.emit(Store(target, None, name, value, previous))
        support.note_change(frame, target, 0)
        frame.strategy.set_global(frame, name, value)
        return
    scope = frame.parent
    while scope and name not in scope.variables:
        scope = scope.parent
    if isinstance(scope, Frame):
        support.note_change(frame, target, scope.born)
        is_certain = frame.strategy.is_certain(frame, scope.branching)
        scope.variables[name] = value if is_certain else join(scope.variables[name], value)


def _unpack(frame: Frame, target: ast.Tuple | ast.List, value: Value) -> None:
    sources = [iteration.as_sequence(frame, option, target) for option in options_of(value)]
    known = [source for source in sources if source is not None]
    count = len(target.elts)
    if type(value) is Seq and value.shape and value.shape.ways:
        known = [measures.unpacked(value, target, frame.origin(target))]
    after_star = False
    for index, element in enumerate(target.elts):
        if isinstance(element, ast.Starred):
            after_star = True
            assign(frame, element.value, _starred(frame, known, index, count - index - 1))
        else:
            place = index - count if after_star else index
            item = join_all([containers.item_at(source, place) for source in known])
            assign(frame, element, one_of_many(item) if len(known) > 1 else item)


def _starred(frame: Frame, sources: list[Seq], before: int, after: int) -> Seq:
    if len(sources) == 1 and sources[0].is_complete:
        items = sources[0].items
        return frame.sequence("list", items[before : len(items) - after])
    rest = [containers.any_item(Seq("list", s.items[before:], s.rest)) for s in sources]
    return frame.sequence("list", (), join_all(rest))
