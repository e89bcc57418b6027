"""Resolves names and imports, evaluating only the statements that bind what is asked for."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence
from functools import lru_cache

from dynlint.infer import assignments, classes, declarations, decorators, expressions
from dynlint.infer.domain.lattice import as_scalar, join_all, kept
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    UNKNOWN,
    Const,
    External,
    Function,
    Namespace,
    Value,
)
from dynlint.infer.frame import END_OF_SCOPE, Frame
from dynlint.infer.world import World
from dynlint.semantic.bindings import Binding
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import bound_name
from dynlint.torchdb.tables import canonical, return_kinds

_BUILTINS = {name: External(f"builtins.{name}") for name in dir(builtins) if name[0] != "_"}
_BUILTINS["__import__"] = External("builtins.__import__")
Import = ast.Import | ast.ImportFrom


def look_up(frame: Frame, name: str) -> Value:
    """A name that is not one of the frame's own variables."""
    if frame.owner and name in frame.owner.bindings:
        member = classes.own_member(frame.world, frame.owner, name, frame.before)
        if member is not None:
            return member
    scope = frame.parent
    while scope is not None:
        value = scope.variables.get(name) or scope.leftovers.get(name)
        if value is not None:
            return value
        scope = scope.parent
    return _global_or_builtin(frame.world, frame.module, name, frame.before)


def _global_or_builtin(world: World, module: Module, name: str, before: int) -> Value:
    resolved = world.resolved[module]
    if before == END_OF_SCOPE and name in resolved:
        return resolved[name]
    if name in _BUILTINS and not module.bindings.of(name):
        resolved[name] = _BUILTINS[name]
        return _BUILTINS[name]
    return global_value(world, module, name, before) or _BUILTINS.get(name, UNKNOWN)


def global_value(
    world: World, module: Module, name: str, before: int = END_OF_SCOPE
) -> Value | None:
    """What a module binds to `name` above line `before`."""
    key = (module.path, name)
    bindings = module.bindings.of(name)
    complete = not bindings or bindings[-1].statement.lineno < before
    if complete and key in world.globals:
        return world.globals[key]
    value = combine(bindings, before, lambda statement: bound_by(world, module, statement, name))
    if value is None and "*" in module.bindings and key not in world.globals:
        world.globals[key] = None  # star imports may form a cycle
        value = _starred(world, module, name)
    if type(value) is Const and name in module.rebound_globals:
        value = as_scalar(value) or UNKNOWN
    if complete:
        world.globals[key] = value
        if value is not None:
            world.resolved[module][name] = value
    return value


def combine(
    bindings: Sequence[Binding], before: int, evaluate: Callable[[ast.stmt], Value | None]
) -> Value | None:
    """The last unconditional binding, or any conditional one after it."""
    if len(bindings) == 1:
        only = bindings[0].statement
        return evaluate(only) if only.lineno < before else None
    found: list[Value] = []
    for statement, conditional in reversed(bindings):
        if statement.lineno < before and (value := evaluate(statement)) is not None:
            found.append(value)
            if not conditional:
                break
    # A fallback for a torch that lacks something is not what the target runs.
    if any(type(value) is External and value.name.startswith("torch.") for value in found):
        found = [value for value in found if type(value) is not Function]
    # `except ImportError: thing = None` says nothing about a run that uses the thing.
    if any(type(value) is External for value in found):
        found = [value for value in found if value is not NONE] + [UNKNOWN] * (NONE in found)
    return join_all(reversed(found)) if found else None


def bound_by(world: World, module: Module, statement: ast.stmt, name: str) -> Value:
    key = (statement, name)
    if key not in world.bound:
        world.bound[key] = UNKNOWN  # what a cycle finds
        if isinstance(statement, (ast.Import, ast.ImportFrom)):  # most are, and need no frame
            world.bound[key] = _imported_as(world, module, statement, name)
        else:
            frame = Frame(world, module, "eager")
            frame.before = statement.lineno
            world.bound[key] = evaluate_binding(frame, statement, name)
    return world.bound[key]


def evaluate_binding(frame: Frame, statement: ast.stmt, name: str) -> Value:
    """What one statement of a module or class body gives `name`."""
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return decorators.define_function(frame, statement)
    if isinstance(statement, ast.ClassDef):
        return classes.define_class(frame, statement)
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return _imported_as(frame.world, frame.module, statement, name)
    if isinstance(statement, ast.AnnAssign) and statement.value is None:
        return declarations.declared(frame, statement.annotation)
    if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
        value = expressions.evaluate(frame, statement.value)
        if value is UNKNOWN and declarations.is_union_alias(statement.value):
            return declarations.Alias(frame.module, statement.value)
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for target in targets:
            assignments.assign(frame, target, value)
        return kept(frame.variables.get(name, UNKNOWN))
    return UNKNOWN


def _imported_as(world: World, module: Module, statement: Import, name: str) -> Value:
    for alias in reversed(statement.names):
        if bound_name(alias) == name:
            return imported(world, module, statement, alias)
    return UNKNOWN


def imported(world: World, module: Module, statement: Import, alias: ast.alias) -> Value:
    if isinstance(statement, ast.Import):
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        return _module_named(world, module, name, 0)
    source = _module_named(world, module, statement.module or "", statement.level)
    if isinstance(source, Namespace):
        if alias.name == "_C" and not _submodule(world, source, alias.name):
            return External(alias.name)
        if source.path == module.path:  # `from . import x` in the package's own file
            return _submodule(world, source, alias.name) or UNKNOWN
        return member_of(world, source, alias.name) or UNKNOWN
    return external_member(source, alias.name) if isinstance(source, External) else UNKNOWN


def external_member(owner: External, name: str) -> Value:
    found = _external(owner.name, name)
    if owner.origin is None or type(found) is not External:
        return found
    return External(f"{owner.name}.{name}", owner.origin)


@lru_cache(maxsize=8192)
def _external(owner: str, name: str) -> Value:
    if name == "TYPE_CHECKING":
        return FALSE
    if owner.count(".") > 8:
        return UNKNOWN
    return External(canonical(f"{owner}.{name}"))


def _module_named(world: World, importer: Module, name: str, level: int) -> Value:
    path, probed = world.resolver.resolve(importer.path, name, level)
    world.consulted.update(probed)
    if path is not None:
        return Namespace(path)
    return UNKNOWN if level else External(canonical(name))


def member_of(world: World, namespace: Namespace, name: str) -> Value | None:
    module = world.module(namespace.path) if namespace.path.endswith(".py") else None
    if module and module.bindings.of(name):
        return global_value(world, module, name)
    # A submodule is looked for before star imports, each of which costs a parse.
    found = _submodule(world, namespace, name)
    return found or (global_value(world, module, name) if module else None)


def _submodule(world: World, namespace: Namespace, name: str) -> Value | None:
    path, probed = world.resolver.submodule(namespace.path, name)
    world.consulted.update(probed)
    if path is None:
        return None
    # `from .focal_loss import *` usually rebinds `focal_loss` to the function of that name.
    package = world.modules.get(namespace.path)
    for binding in package.bindings.of("*") if package else ():
        if getattr(binding.statement, "module", None) == name and (module := world.module(path)):
            return global_value(world, module, name) or Namespace(path)
    return Namespace(path)


def _starred(world: World, module: Module, name: str) -> Value | None:
    if name.startswith("_") or name in _BUILTINS:
        return None
    for statement, _ in reversed(module.bindings.of("*")):
        assert isinstance(statement, ast.ImportFrom)
        source = _module_named(world, module, statement.module or "", statement.level)
        if isinstance(source, Namespace):
            if not world.may_bind(source.path, name):
                continue
            starred = world.module(source.path)
            if starred and starred.exports(name) and (value := global_value(world, starred, name)):
                return value
        elif isinstance(source, External):
            qualified = f"{source.name}.{name}"
            if qualified in return_kinds() or world.is_watched(qualified):
                return External(qualified)
    return None
