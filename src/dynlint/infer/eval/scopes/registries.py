"""What a module's own statements put into one of its dicts, for a run that executes no module."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.infer.domain.values import MAX_ITEMS, Dict, Function
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.mentions import nodes_on, rows_naming
from dynlint.semantic.module import Module

Definition = ast.FunctionDef | ast.ClassDef


def registered_in(module: Module, table: str) -> Iterator[tuple[str, Definition]]:
    """The definitions that an assignment or an innermost decorator stores under a plain key."""
    for top, node in nodes_on(module, rows_naming(module, (table,))):
        match node:
            case ast.Assign(
                [ast.Subscript(ast.Name(id=name), ast.Constant(str(text)))], ast.Name(id=stored)
            ) if node is top and name == table and len(bound := module.bindings.of(stored)) == 1:
                found = bound[0].statement
                if isinstance(found, Definition) and not found.decorator_list:
                    yield text, found
    for registrar, key in _registrars(module, table):
        for top, _ in nodes_on(module, rows_naming(module, (registrar.name,))):
            if isinstance(top, Definition) and top.decorator_list:
                decorator = top.decorator_list[-1]
                called = decorator.func if isinstance(decorator, ast.Call) else decorator
                is_its = isinstance(called, ast.Name) and called.id == registrar.name
                if is_its and (name := _key(key, registrar, decorator, top)):
                    yield name, top


def _registrars(module: Module, table: str) -> Iterator[tuple[ast.FunctionDef, ast.expr]]:
    """Each function that stores what it decorates, and the key that it uses."""
    for top, node in nodes_on(module, rows_naming(module, (table,))):
        match top, node:
            case ast.FunctionDef() as registrar, ast.Assign(
                [ast.Subscript(ast.Name(id=name), key)], ast.Name(id=stored)
            ) if name == table and _is_decorated_thing(registrar, stored):
                yield registrar, key


def _is_decorated_thing(registrar: ast.FunctionDef, name: str) -> bool:
    nodes = list(ast.walk(registrar))
    only = [each.args.args for each in nodes if isinstance(each, ast.FunctionDef)]
    is_rebound = any(
        isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Store)
        for each in nodes
    )
    return not is_rebound and any([each.arg for each in given] == [name] for given in only)


def _key(key: ast.expr, registrar: ast.FunctionDef, decorator: ast.expr, top: Definition) -> str:
    match key, decorator:
        case ast.Attribute(ast.Name(), "__name__"), _:
            return top.name
        case ast.Call(ast.Attribute(text, "lower"), []), _:
            return _key(text, registrar, decorator, top).lower()
        case ast.BoolOp(ast.Or(), [first, second]), _:
            return _key(first, registrar, decorator, top) or _key(second, registrar, decorator, top)
        case ast.Name(id=name), ast.Call(args=given, keywords=keywords):
            values = dict(zip([each.arg for each in registrar.args.args], given, strict=False))
            value = next((each.value for each in keywords if each.arg == name), values.get(name))
            if isinstance(value, ast.Constant) and isinstance(value.value, str):
                return value.value
    return ""


def as_filled(frame: Frame, module: Module, table: str) -> Dict | None:
    """Other modules may register more, so it isn't closed."""
    found = dict(registered_in(module, table))
    if not found or len(found) > MAX_ITEMS:
        return None
    entries = {
        key: names.bound_by(frame, module, definition, definition.name)
        if isinstance(definition, ast.ClassDef)
        else Function(definition, module, None, None)
        for key, definition in found.items()
    }
    return Dict(dict(entries), stored=True)
