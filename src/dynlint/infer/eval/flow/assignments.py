"""Assignments to names, attributes and items."""

from __future__ import annotations

import ast

from dynlint.infer.domain import measures
from dynlint.infer.domain.events import Call, Store
from dynlint.infer.domain.lattice import join, join_all, kept, one_of_many
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    UNTRACKED,
    Arguments,
    Const,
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
)
from dynlint.infer.eval.expressions import operators, subscripts
from dynlint.infer.eval.objects import attributes, containers, declarations, iteration, members
from dynlint.infer.eval.objects.shortcuts import Deferred
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state import narrowing
from dynlint.infer.eval.state.frame import Frame


def execute_assignment(frame: Frame, node: ast.Assign) -> bool:
    source, targets = node.value, node.targets
    is_attribute = type(targets[0]) is ast.Attribute and len(targets) == 1
    if is_attribute and not frame.recording and not narrowing.is_narrowed(frame, targets[0]):
        value = frame.evaluate_for(source, "attribute")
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
        if type(value) is Unknown:
            said = declarations.declared(frame, node.annotation)
            if not (frame.exact and type(said) is Instance):
                value = declarations.filled(said, value.as_role())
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
        iteration.change(frame, target, old, containers.extended(old, added, old.stored))
    elif type(old) is Instance and old.is_module and isinstance(node.op, ast.Add):
        frame.call(Method(old, "extend"), Arguments([operand]), node)
    else:
        new = operators.binary(frame, node, node.op, old, operand)
        if frame.exact and type(old) is Dict and type(new) is Dict:
            iteration.change(frame, target, old, new)
        else:
            assign(frame, target, new, old)
    return True


def execute_deletion(frame: Frame, node: ast.Delete) -> bool:
    for target in node.targets if frame.exact else ():
        if isinstance(target, ast.Subscript):
            base = frame.evaluate(target.value)
            subscripts.delete(frame, target, base, frame.evaluate(target.slice))
        elif isinstance(target, ast.Attribute):
            owner = frame.evaluate(target.value)
            if type(owner) is Instance:
                frame.call(Method(owner, "__delattr__"), Arguments([Const(target.attr)]), target)
    return True


def assign(frame: Frame, target: ast.expr, value: Value, previous: Value | None = None) -> None:
    if type(target) is ast.Name:
        name = target.id
        if name in frame.outer:
            _assign_outer(frame, target, value, previous)
            if frame.exact:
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
        if type(value) is not Deferred:
            frame.call(setter, Arguments([value]), target)
        return
    if frame.recording:
        store = Store(target, owner, name, value, previous)
        store.is_new = type(owner) is Instance and attributes.is_unset(frame, owner, name)
        frame.emit(store)
        if _may_be_refused(owner, name, value, previous):
            frame.doubt(target, "store", frame.unknown(Why.FORM, target))
        if previous is None and type(owner) is Instance:
            owner.restarted.add(name)
    is_followed = frame.exact and type(owner) is Instance
    if (frame.recording and not is_followed) or narrowing.is_narrowed(frame, target):
        narrowing.refine(frame, target, value)
    attributes.put(frame, owner, name, value, target)


def _may_be_refused(owner: Value, name: str, value: Value, previous: Value | None) -> bool:
    if name == "data" and tensor_in(owner):  # a state's traces if the dtype stays
        return previous is None or not getattr(owner, "traits", 0) & Trait.PARAMETER
    # Dynamo can't rebuild a lambda that was a default argument, should its holder be returned.
    scope = value.closure if type(value) is Function else None
    is_default = scope is not None and scope.function is None
    return name == "__class__" or (is_default and getattr(owner, "is_temporary", False))


def _forget_paths(frame: Frame, name: str) -> None:
    for path in sorted(frame.paths[name]):
        if path in frame.variables:
            frame.set(path, UNTRACKED)
    if frame.exact:
        del frame.paths[name]


def _assign_outer(frame: Frame, target: ast.Name, value: Value, previous: Value | None) -> None:
    name = target.id
    if frame.outer[name] == "global":
        frame.emit(Store(target, None, name, value, previous))
        if frame.exact:
            names.set_global(frame, frame.module, name, kept(value))
        return
    scope = frame.parent
    while scope and name not in scope.variables:
        scope = scope.parent
    if scope:
        is_certain = frame.exact and frame.world.branching == getattr(scope, "branching", -1)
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
    if frame.exact and len(sources) == 1 and sources[0].rest is None:
        items = sources[0].items
        return frame.sequence("list", items[before : len(items) - after])
    rest = [containers.any_item(Seq("list", s.items[before:], s.rest)) for s in sources]
    return frame.sequence("list", (), join_all(rest))
