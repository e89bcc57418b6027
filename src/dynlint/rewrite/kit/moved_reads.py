"""Lines that read a number after a model's call, now that the compiled model returns a tensor."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable

from dynlint.core.fixes import Edit, MovedRead
from dynlint.rewrite.kit import imports, statements
from dynlint.rewrite.kit.callers import calls_of_instances
from dynlint.rewrite.kit.changes import mentions
from dynlint.rewrite.kit.refusal import Refused, refuse, require
from dynlint.semantic.module import Module

Keys = tuple[str | int | None, ...]


class NoPlace(Exception):
    """A call's result is used in a way that leaves no place for the read."""

    def __init__(self, row: int) -> None:
        self.row = row


def reads_in(module: Module, read: MovedRead) -> list[Edit]:
    """For a file other than the model's. Raises NoPlace."""
    added: list[Edit] = []

    def spell(name: str) -> str:
        if aliases := imports.aliases_of(module, "torch"):
            return name.replace("torch", aliases[0], 1)
        require("torch" not in module.bindings)
        added.append(imports.new_import(module, "torch") or refuse())
        return name

    names = {read.model} | {
        alias.asname
        for statement in mentions(module, read.model)
        for alias in getattr(statement, "names", ())
        if isinstance(alias, ast.alias) and alias.name == read.model and alias.asname
    }
    edits = []
    for name in sorted(names):
        for statement, called in calls_of_instances(module, name):
            try:
                edits += read_after(module, statement, called, read.keys, spell)
            except Refused:
                raise NoPlace(module.source.cell_row(statement.lineno)[1]) from None
    return [*dict.fromkeys([*added, *edits])] if edits else []


def read_after(
    module: Module, statement: ast.stmt, called: ast.Call, keys: Keys, spell: Callable[[str], str]
) -> list[Edit]:
    """Nothing if the number is dropped, or is read already. Refuses if nothing would do."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(value=whole, slice=ast.Constant(value=key)) if whole is called:
                require(keys[0] is not None and key != keys[0])
                return []
    match statement:
        case ast.Expr(value=value) if value is called:
            return []
        case ast.Assign(targets=[target], value=value) if value is called:
            pass
        case _:
            refuse()
    if isinstance(target, ast.Tuple) and isinstance(keys[0], int) and keys[0] < len(target.elts):
        require(not any(isinstance(each, ast.Starred) for each in target.elts[: keys[0]]))
        target, keys = target.elts[keys[0]], keys[1:]
    if not isinstance(target, ast.Name) or len(keys) > 1:
        refuse()
    name = target.id
    if name == "_":
        return []
    test, indent = spell("torch.is_tensor"), statements.indent_of(module, statement)
    lines = [f"{name} = {name}.tolist() if {test}({name}) else {name}"]
    if keys:
        require(isinstance(keys[0], str))
        key, step = json.dumps(keys[0], ensure_ascii=False), "\t" if "\t" in indent else "    "
        lines = [f"if {test}({name}.get({key})):", f"{step}{name}[{key}] = {name}[{key}].tolist()"]
    for line in module.source.lines[statement.end_lineno :]:
        if line.strip() == lines[0]:
            return []
        if test not in line and ".tolist()" not in line:
            break
    return [statements.after(module, statement, [*map(statements.Line, lines)])]
