"""Resolves a module's names and imports, evaluating only the statements that bind them."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from dynlint.infer.domain.lattice import join, join_all
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    CIRCULAR,
    NONE,
    TRUE,
    UNTRACKED,
    Class,
    Const,
    External,
    Function,
    Namespace,
    Unknown,
    Value,
    Wrapped,
    reason_of,
)
from dynlint.infer.eval.scopes import guards
from dynlint.infer.eval.state.frame import END_OF_SCOPE, Frame
from dynlint.semantic.bindings import Binding
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import bound_name
from dynlint.torchdb.tables import canonical, return_kinds

_MANY_STARS = 100
_BUILTINS: dict[str, Value] = {
    name: External(f"builtins.{name}") for name in dir(builtins) if name[0] != "_"
}
_BUILTINS |= {"__import__": External("builtins.__import__"), "__debug__": TRUE}
_OF_EVERY_MODULE = ("__doc__", "__package__")
Import = ast.Import | ast.ImportFrom


def global_or_builtin(frame: Frame, name: str, node: ast.AST) -> Value:
    module, before = frame.module, frame.before
    resolved = frame.state.imports.resolved[module]
    if name in resolved and (before == END_OF_SCOPE or module is frame.state.imports.script):
        return resolved[name]
    if name in _BUILTINS and not module.bindings.of(name):
        resolved[name] = _BUILTINS[name]
        return _BUILTINS[name]
    if found := global_value(frame, module, name, before) or _BUILTINS.get(name):
        return found
    if name == "__name__":
        is_script = module is frame.state.imports.script
        return Const("__main__" if is_script else frame.state.resolver.module_name(module.path))
    if name == "__file__":
        return Const(module.path)
    if name in _OF_EVERY_MODULE:
        return frame.unknown(Why.PLAIN, node, name)
    return frame.unknown(Why.NAME, node, name)


def global_value(
    frame: Frame, module: Module, name: str, before: int = END_OF_SCOPE
) -> Value | None:
    """What a module binds to `name` above line `before`."""
    state, key = frame.state, (module.path, name)
    if module is state.imports.script and name in state.imports.resolved[module]:
        return state.imports.resolved[module][name]
    bindings = module.bindings.of(name)
    complete = not bindings or bindings[-1].statement.lineno < before
    if complete and key in state.imports.globals:
        return state.imports.globals[key]
    value = frame.strategy.global_value(frame, module, name, before) if bindings else None
    if value is None and "*" in module.bindings and key not in state.imports.globals:
        state.imports.globals[key] = None  # star imports may form a cycle
        value = _starred(frame, module, name)
    if complete and value is not CIRCULAR:
        state.imports.globals[key] = value
        if value is not None:
            state.imports.resolved[module][name] = value
            if module not in state.imports.binding:
                frame.strategy.after_import(frame, module)
                return state.imports.globals[key]
    return value


def set_global(frame: Frame, module: Module, name: str, value: Value) -> None:
    state = frame.state
    if state.branching and (old := global_value(frame, module, name)):
        value = join(old, value)
    state.imports.globals[module.path, name] = state.imports.resolved[module][name] = value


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
    externals = [value.name for value in found if type(value) is External]
    # A fallback for a torch that lacks something is not what the target runs.
    if any(name.startswith("torch.") for name in externals):
        found = [value for value in found if type(value) is not Function]
    # `except ImportError: thing = None` says nothing about a run that uses the thing.
    if externals and NONE in found:
        absent = Unknown(Why.PLAIN, None, externals[0])
        found = [*(value for value in found if value is not NONE), absent]
    return join_all(reversed(found)) if found else None


def bound_by(frame: Frame, module: Module, statement: ast.stmt, name: str) -> Value:
    state, key = frame.state, (statement, name)
    if key not in state.imports.bound:
        state.imports.bound[key] = CIRCULAR
        if isinstance(statement, (ast.Import, ast.ImportFrom)):  # most are, and need no frame
            state.imports.bound[key] = imported_as(frame, module, statement, name)
            return state.imports.bound[key]
        scope = frame.enter(module)
        scope.before = statement.lineno
        state.imports.binding.append(module)
        with state.at_import():
            state.imports.bound[key] = scope.bind_name(statement, name)
        state.imports.binding.pop()
    return state.imports.bound[key]


def imported_as(frame: Frame, module: Module, statement: Import, name: str) -> Value:
    for alias in reversed(statement.names):
        if bound_name(alias) == name:
            return imported(frame, module, statement, alias)
    return UNTRACKED


def imported(frame: Frame, module: Module, statement: Import, alias: ast.alias) -> Value:
    found: Value | None
    if isinstance(statement, ast.Import):
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        found = module_named(frame, module, name, 0)
    else:
        source = module_named(frame, module, statement.module or "", statement.level)
        found = source and _taken_from(frame, module, source, alias.name)
    return found or Unknown(Why.NAME, (module, statement, ""), alias.name)


def _taken_from(frame: Frame, importer: Module, source: Value, name: str) -> Value | None:
    if isinstance(source, External):
        return frame.library.member(frame, source, name)
    assert isinstance(source, Namespace)
    if name == "_C" and not _submodule(frame, source, name):
        return External(name)
    if source.path == importer.path:  # `from . import x` in the package's own file
        return _submodule(frame, source, name)
    return member_of(frame, source, name)


def module_named(frame: Frame, importer: Module, name: str, level: int) -> Value | None:
    state = frame.state
    path = state.resolver.resolve(importer.path, name, level)
    is_unread = not level and frame.library.is_unread(name.partition(".")[0])
    if path is not None and not (is_unread and state.resolver.is_library(path)):
        return Namespace(path)
    if path is None and state.resolver.is_extension(importer.path, name, level):
        return External(guards.EXTENSION)
    return None if level else External(canonical(name))


def member_of(frame: Frame, namespace: Namespace, name: str) -> Value | None:
    state = frame.state
    module = state.module(namespace.path) if namespace.path.endswith(".py") else None
    # A submodule is looked for before star imports, each of which costs a parse.
    found = None if module and module.bindings.of(name) else _submodule(frame, namespace, name)
    if found is None and module:
        found = global_value(frame, module, name)
        if found and state.resolver.is_library(module.path):
            note_public_name(frame, found, state.qualified_name(module, name))
    return found


def note_public_name(frame: Frame, definition: Value, name: str) -> None:
    """Lets rules and library models hear of its calls, as they would if it weren't installed."""
    imports = frame.state.imports
    tables: list[dict[Any, list[str]]] = [imports.class_names] if type(definition) is Class else []
    if isinstance(definition, (Function, Class, Wrapped)) and frame.library.listens_for(
        frame, name
    ):
        tables.append(imports.public_names)
    for table in tables:
        if name not in (known := table.setdefault(definition, [])):
            known.append(name)


def _submodule(frame: Frame, namespace: Namespace, name: str) -> Value | None:
    state = frame.state
    path = state.resolver.submodule(namespace.path, name)
    if path is None:
        return None
    # `from .focal_loss import *` usually rebinds `focal_loss` to the function of that name.
    package = state.modules.get(namespace.path)
    for binding in package.bindings.of("*") if package else ():
        if getattr(binding.statement, "module", None) == name and (module := state.module(path)):
            return global_value(frame, module, name) or Namespace(path)
    return Namespace(path)


def _starred(frame: Frame, module: Module, name: str) -> Value | None:
    if name.startswith("_") or name in _BUILTINS:
        return None
    state = frame.state
    stars = [b.statement for b in module.bindings.of("*") if type(b.statement) is ast.ImportFrom]
    if len(stars) > _MANY_STARS:  # Reading them all takes seconds, so those in use come first.
        resolve = partial(state.resolver.resolve, module.path)
        stars.sort(key=lambda each: resolve(each.module or "", each.level) in state.modules)
    if len(stars) > _MANY_STARS or state.resolver.is_library(module.path):
        stars.sort(key=lambda statement: _likeness(statement.module or "", name))
    for statement in reversed(stars):
        source = module_named(frame, module, statement.module or "", statement.level)
        if isinstance(source, Namespace):
            if not state.may_bind(source.path, name):
                continue
            starred = state.module(source.path)
            value = (
                global_value(frame, starred, name) if starred and starred.exports(name) else None
            )
            # One that takes the name back from here leaves it to another.
            if value and reason_of(value) not in (Why.NAME, Why.CYCLE):
                return value
        elif isinstance(source, External):
            qualified = f"{source.name}.{name}"
            if qualified in return_kinds() or state.is_watched(qualified):
                return External(qualified)
    return None


def _likeness(module: str, name: str) -> int:
    """A package of hundreds of star imports names each class after its module, or nearly."""
    stem, wanted = module.rpartition(".")[2].replace("_", ""), name.replace("_", "").lower()
    return len(stem) if stem in wanted else 0
