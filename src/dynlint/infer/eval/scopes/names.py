"""Resolves a module's names and imports, evaluating only the statements that bind them."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence

from dynlint.infer.domain.lattice import as_scalar, join, join_all
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    CIRCULAR,
    MAX_ITEMS,
    NONE,
    TRUE,
    UNTRACKED,
    Const,
    Dict,
    External,
    Function,
    Namespace,
    Unknown,
    Value,
)
from dynlint.infer.eval.scopes import effects, guards, registries
from dynlint.infer.eval.state.frame import END_OF_SCOPE, Frame
from dynlint.semantic.bindings import Binding
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import bound_name
from dynlint.torchdb.tables import canonical, names, return_kinds

_BUILTINS: dict[str, Value] = {
    name: External(f"builtins.{name}") for name in dir(builtins) if name[0] != "_"
}
_BUILTINS |= {"__import__": External("builtins.__import__"), "__debug__": TRUE}
_OF_EVERY_MODULE = ("__file__", "__doc__", "__package__")
Import = ast.Import | ast.ImportFrom


def global_or_builtin(frame: Frame, name: str, node: ast.AST) -> Value:
    module, before = frame.module, frame.before
    resolved = frame.world.resolved[module]
    if name in resolved and (before == END_OF_SCOPE or module is frame.world.script):
        return resolved[name]
    if name in _BUILTINS and not module.bindings.of(name):
        resolved[name] = _BUILTINS[name]
        return _BUILTINS[name]
    if found := global_value(frame, module, name, before) or _BUILTINS.get(name):
        return found
    if name == "__name__" and frame.exact:
        is_script = module.path == frame.world.home and not frame.world.by_default
        return Const("__main__" if is_script else frame.world.resolver.module_name(module.path))
    if name in _OF_EVERY_MODULE:
        return frame.unknown(Why.SETTING, node, name)
    return frame.unknown(Why.NAME, node, name)


def global_value(
    frame: Frame, module: Module, name: str, before: int = END_OF_SCOPE
) -> Value | None:
    """What a module binds to `name` above line `before`."""
    world, key = frame.world, (module.path, name)
    bindings = module.bindings.of(name)
    complete = not bindings or bindings[-1].statement.lineno < before
    if complete and key in world.globals:
        return world.globals[key]
    if frame.exact:
        bindings = _that_run(frame, module, [b for b in bindings if b.statement.lineno < before])
    value = combine(bindings, before, lambda statement: bound_by(frame, module, statement, name))
    if value is None and "*" in module.bindings and key not in world.globals:
        world.globals[key] = None  # star imports may form a cycle
        value = _starred(frame, module, name)
    if type(value) is Const and not frame.exact and name in module.rebound_globals:
        value = as_scalar(value) or Unknown(Why.SETTING, None, name)
    if complete and value is not CIRCULAR:
        world.globals[key] = value
        if value is not None:
            world.resolved[module][name] = value
            if frame.exact and module not in world.binding:
                effects.run_loose_code(frame, module)
                return world.globals[key]
    return value


def set_global(frame: Frame, module: Module, name: str, value: Value) -> None:
    world = frame.world
    if world.branching and (old := global_value(frame, module, name)):
        value = join(old, value)
    world.globals[module.path, name] = world.resolved[module][name] = value


def _that_run(frame: Frame, module: Module, bindings: Sequence[Binding]) -> Sequence[Binding]:
    if len(bindings) < 2:
        return bindings
    answers = [
        not each.conditional or guards.runs(frame, module, each.statement) for each in bindings
    ]
    pairs = zip(bindings, answers, strict=True)
    return [Binding(b.statement, not sure) for b, sure in pairs if sure is not False] or bindings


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
        absent = Unknown(Why.SETTING, None, externals[0])
        found = [*(value for value in found if value is not NONE), absent]
    return join_all(reversed(found)) if found else None


def bound_by(frame: Frame, module: Module, statement: ast.stmt, name: str) -> Value:
    world, key = frame.world, (statement, name)
    if key not in world.bound:
        world.bound[key] = CIRCULAR
        if isinstance(statement, (ast.Import, ast.ImportFrom)):  # most are, and need no frame
            world.bound[key] = imported_as(frame, module, statement, name)
            return world.bound[key]
        scope = frame.enter(module)
        scope.before = statement.lineno
        if frame.exact:
            world.binding.append(module)
            with world.at_import():
                world.bound[key] = scope.bind_name(statement, name)
            world.binding.pop()
        else:
            value = world.bound[key] = scope.bind_name(statement, name)
            if type(value) is Dict and not value.entries and not value.rest:
                world.bound[key] = _filled(frame, module, name) or value
    return world.bound[key]


def _filled(frame: Frame, module: Module, table: str) -> Dict | None:
    """Other modules may register more, so it isn't exact."""
    found = dict(registries.registered_in(module, table))
    if not found or len(found) > MAX_ITEMS:
        return None
    entries = {
        key: bound_by(frame, module, definition, definition.name)
        if isinstance(definition, ast.ClassDef)
        else Function(definition, module, None, None)
        for key, definition in found.items()
    }
    return Dict(dict(entries), stored=True)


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
    world = frame.world
    path = world.resolver.resolve(importer.path, name, level)
    is_modelled = not level and name.partition(".")[0] in names("modelled-packages")
    if path is not None and not (is_modelled and world.resolver.is_library(path)):
        return Namespace(path)
    return None if level else External(canonical(name))


def member_of(frame: Frame, namespace: Namespace, name: str) -> Value | None:
    module = frame.world.module(namespace.path) if namespace.path.endswith(".py") else None
    if module and module.bindings.of(name):
        return global_value(frame, module, name)
    # A submodule is looked for before star imports, each of which costs a parse.
    found = _submodule(frame, namespace, name)
    return found or (global_value(frame, module, name) if module else None)


def _submodule(frame: Frame, namespace: Namespace, name: str) -> Value | None:
    world = frame.world
    path = world.resolver.submodule(namespace.path, name)
    if path is None:
        return None
    # `from .focal_loss import *` usually rebinds `focal_loss` to the function of that name.
    package = world.modules.get(namespace.path)
    for binding in package.bindings.of("*") if package else ():
        if getattr(binding.statement, "module", None) == name and (module := world.module(path)):
            return global_value(frame, module, name) or Namespace(path)
    return Namespace(path)


def _starred(frame: Frame, module: Module, name: str) -> Value | None:
    if name.startswith("_") or name in _BUILTINS:
        return None
    world = frame.world
    stars = [b.statement for b in module.bindings.of("*") if type(b.statement) is ast.ImportFrom]
    if world.resolver.is_library(module.path):
        stars.sort(key=lambda statement: _likeness(statement.module or "", name))
    for statement in reversed(stars):
        source = module_named(frame, module, statement.module or "", statement.level)
        if isinstance(source, Namespace):
            if not world.may_bind(source.path, name):
                continue
            starred = world.module(source.path)
            value = (
                global_value(frame, starred, name) if starred and starred.exports(name) else None
            )
            # One that takes the name back from here leaves it to another.
            if value and getattr(value, "why", "") not in (Why.NAME, Why.CYCLE):
                return value
        elif isinstance(source, External):
            qualified = f"{source.name}.{name}"
            if qualified in return_kinds() or world.is_watched(qualified):
                return External(qualified)
    return None


def _likeness(module: str, name: str) -> int:
    """A package of hundreds of star imports names each class after its module, or nearly."""
    stem, wanted = module.rpartition(".")[2].replace("_", ""), name.replace("_", "").lower()
    return len(stem) if stem in wanted else 0
