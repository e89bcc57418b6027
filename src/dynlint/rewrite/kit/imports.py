"""What imported names stand for."""

from __future__ import annotations

import ast
import builtins
from typing import cast

from dynlint.rewrite.kit.syntax import spelt_names
from dynlint.semantic.module import Module
from dynlint.source.syntax.nodes import walk
from dynlint.source.syntax.outline import statements_at


def imported_as(statement: ast.AST, name: str) -> str:
    """The dotted name that an import binds to `name`; "" if it is no absolute import."""
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            if alias.asname == name:
                return alias.name
            if not alias.asname and alias.name.partition(".")[0] == name:
                return name
    elif isinstance(statement, ast.ImportFrom) and not statement.level:
        for alias in statement.names:
            if (alias.asname or alias.name) == name:
                return f"{statement.module}.{alias.name}"
    return ""


def global_meaning(module: Module, name: str) -> str:
    """The dotted name of the import or builtin that a global certainly is, or ""."""
    bindings = module.bindings.of(name)
    if not bindings:
        return f"builtins.{name}" if hasattr(builtins, name) else ""
    meanings = {imported_as(binding.statement, name) for binding in bindings}
    return meanings.pop() if len(meanings) == 1 else ""


def aliases_of(module: Module, package: str) -> list[str]:
    """The globals that hold `package` when the file runs."""
    key = (f"aliases of {package}", module.source.tree)
    if key not in module.facts:
        module.facts[key] = [
            name
            for name in module.bindings.imported()
            if global_meaning(module, name) == package
            and not all(
                _is_for_typing(module, binding.statement) for binding in module.bindings.of(name)
            )
        ]
    return cast("list[str]", module.facts[key])


def _is_for_typing(module: Module, statement: ast.stmt) -> bool:
    return any(
        isinstance(outer, ast.If)
        and outer.lineno < statement.lineno
        and any("TYPE_CHECKING" in spelt_names(node) for node in walk(outer.test))
        for outer in statements_at(module.source.tree, statement.lineno)
    )
