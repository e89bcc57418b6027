"""What imported names stand for, and how a rewrite spells a module that it needs."""

from __future__ import annotations

import ast
import builtins
import sys
from typing import cast

from dynlint.core.fixes import Edit
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import first_line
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
            if isinstance((bindings := module.bindings.of(name))[0].statement, ast.Import)
            and global_meaning(module, name) == package
            and not all(_is_for_typing(module, binding.statement) for binding in bindings)
        ]
    return cast("list[str]", module.facts[key])


def new_import(module: Module, package: str) -> Edit | None:
    """The same edit for every fix in a file, so that it is made once."""
    key = (f"import of {package}", module.source.tree)
    if key not in module.facts:
        module.facts[key] = _new_import(module, package)
    return cast("Edit | None", module.facts[key])


def _new_import(module: Module, package: str) -> Edit | None:
    statements = [
        statement
        for statement in module.source.tree.body
        if getattr(statement, "module", "") != "__future__"
        and not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
    ]
    is_standard = package in sys.stdlib_module_names
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            top = (getattr(statement, "module", "") or statement.names[0].name).partition(".")[0]
            if top in sys.stdlib_module_names and not is_standard:
                continue
        if statement.col_offset == 0:
            row = first_line(statement)
            return Edit(module.source.location(row, 0, row, 0), f"import {package}\n")
    return None


def _is_for_typing(module: Module, statement: ast.stmt) -> bool:
    return any(
        isinstance(outer, ast.If)
        and outer.lineno < statement.lineno
        and any(
            getattr(node, "id", getattr(node, "attr", "")) == "TYPE_CHECKING"
            for node in walk(outer.test)
        )
        for outer in statements_at(module.source.tree, statement.lineno)
    )
