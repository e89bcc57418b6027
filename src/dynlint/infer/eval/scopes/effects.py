"""What importing a module does beyond binding names: it fills registries and sets flags.

Only a concrete run follows this, and only as far as it has to.
"""

from __future__ import annotations

import ast
from collections import deque

from dynlint.infer.eval.scopes import guards
from dynlint.infer.eval.state.frame import END_OF_SCOPE, Frame
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import assigned_targets, inner_statements

_MAX_MODULES = 2000


def run_loose_code(frame: Frame, module: Module, before: int = END_OF_SCOPE) -> None:
    """Runs the statements above a line that change things, each once and in order."""
    imports = frame.state.imports
    if module not in imports.imported:
        imports.imported[module] = deque(_effects(module.bindings.loose_statements()))
    pending = imports.imported[module]
    if not pending or module in imports.running:
        return
    imports.running.add(module)
    try:
        while pending and pending[0].lineno < before:
            statement = pending.popleft()
            if guards.runs(frame, module, statement) is not False:
                scope = frame.enter(module)
                scope.before = statement.lineno
                with frame.state.at_import():
                    scope.execute([statement])
    finally:
        imports.running.remove(module)


def _effects(body: list[ast.stmt]) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    for statement in body:
        if isinstance(statement, (ast.If, ast.Try)):
            found += _effects(inner_statements(statement))
        elif isinstance(statement, ast.Expr):
            found += [statement] if isinstance(statement.value, ast.Call) else []
        elif isinstance(statement, ast.For) or any(
            not isinstance(target, ast.Name) for target in assigned_targets(statement)
        ):
            found.append(statement)
    return found


def import_own_modules(frame: Frame, module: Module) -> None:
    """Runs the user's own modules that `module` imports, and those that they import."""
    state = frame.state
    pending, met = [module], {module.path}
    while pending and len(met) < _MAX_MODULES:
        importer = pending.pop()
        for path in _imported_paths(frame, importer):
            if path not in met and not state.resolver.is_library(path):
                met.add(path)
                if found := path.endswith(".py") and state.module(path):
                    pending.append(found)
                    run_loose_code(frame, found)


def _imported_paths(frame: Frame, module: Module) -> list[str]:
    state, found = frame.state, []
    for statement in module.bindings.loose_statements():
        if isinstance(statement, ast.Import):
            wanted = [(alias.name, 0) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            prefix = f"{statement.module}." if statement.module else ""
            wanted = [(prefix + alias.name, statement.level) for alias in statement.names]
        else:
            continue
        for name, level in wanted:
            parts = name.split(".")
            for count in range(not level, len(parts) + 1):
                path = state.resolver.resolve(module.path, ".".join(parts[:count]), level)
                found += [path] if path else []
    return found


def run_registrations(frame: Frame, own_only: bool = False) -> None:
    """Applies the decorators that nothing has asked for yet."""
    state = frame.state
    if state.imports.depth:  # a registration is checking that its name is free
        return
    for module in [each for each in state.imports.imported if each not in state.imports.registered]:
        if own_only and state.resolver.is_library(module.path):
            continue
        state.imports.registered.add(module)
        for name in module.bindings.decorated():
            frame.scope_of(module).look_up(name, module.source.tree)
