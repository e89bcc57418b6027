"""Interprets the code around models that may compile one, or hand one something that harms."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable

from dynlint.core.options import ASSUMED
from dynlint.infer import attributes, calls, classes, names, statements
from dynlint.infer.domain.values import Arguments, Class, Function, Wrapped
from dynlint.infer.frame import Frame
from dynlint.infer.world import Root, World
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import DEFINITIONS, first_line, scope_statements

_COMPILES = ("compile", "export", "_dynamo.", "cond(", "while_loop(", "flex_attention(")
_EQUIPS = ("Fraction(", "Decimal(", "register_forward_")
SET_UP_WORDS = _COMPILES + _EQUIPS
_SETS_UP = re.compile(
    r"(?<!\bre\.)\bcompile\b *([(,)#]|$)|export\w*\(|aot_compile|_dynamo\.(optimize|explain)"
    r"|\b(cond|while_loop|flex_attention)\(|\b(Fraction|Decimal)\(|register_forward_\w*hook\("
)


def run_set_up_code(world: World, module: Module, offers_models: bool) -> None:
    rows = _rows_with(module, [*SET_UP_WORDS], _SETS_UP)
    renamed = _renamed_entry_points(module)
    rows = sorted({*rows, *_rows_with(module, renamed)})
    if not rows:
        return
    body = module.source.tree.body
    definitions = [s for s, _ in scope_statements(body) if isinstance(s, DEFINITIONS)]
    makers = [
        name for name, found in module.bindings.every().items() if _holds(found[-1].statement, rows)
    ]
    rows = sorted({*rows, *_rows_with(module, [f"@{name}" for name in makers])})
    compiled = [d for d in definitions if any(_holds(each, rows) for each in d.decorator_list)]
    rows = sorted({*rows, *_rows_with(module, [f"{each.name}(" for each in compiled])})
    script = Frame(world, module, "eager")
    for definition in definitions:
        if _holds(definition, rows):
            value = names.bound_by(world, module, definition, definition.name)
            if isinstance(value, Class):
                _run_methods(script, value, rows)
            elif isinstance(value, (Function, Wrapped)):
                calls.call(script, value, Arguments(open=True), definition)
    loose = [s for s in body if not isinstance(s, (*DEFINITIONS, ast.Import, ast.ImportFrom))]
    if any(_holds(statement, rows) for statement in loose):
        statements.execute(script, loose)
    if offers_models and any(word in module.source.text for word in _EQUIPS):
        _add_built_models(world, module)


def _renamed_entry_points(module: Module) -> list[str]:
    """The file's own names for entry points, as in `from torch import compile as jit`."""
    return [
        alias.asname
        for bindings in module.bindings.every().values()
        if type(statement := bindings[0].statement) is ast.ImportFrom
        and (statement.module or "").startswith(("torch", "fractions", "decimal"))
        for alias in statement.names
        if alias.asname and _SETS_UP.search(f"{alias.name}(")
    ]


def _rows_with(
    module: Module, words: Iterable[str], pattern: re.Pattern[str] | None = None
) -> list[int]:
    """Looking for plain words first is many times faster than running the pattern over a file."""
    source = module.source
    rows = {row for word in words for row, _ in source.find(word)}
    return sorted(row for row in rows if not pattern or pattern.search(source.lines[row - 1]))


def _holds(node: ast.stmt | ast.expr, rows: list[int]) -> bool:
    first = first_line(node)
    place = bisect_left(rows, first)
    return place < len(rows) and rows[place] <= (node.end_lineno or first)


def _run_methods(script: Frame, cls: Class, rows: list[int]) -> None:
    instance = classes.default_instance(script.world, cls)
    for method in cls.node.body:
        if isinstance(method, ast.FunctionDef) and _holds(method, rows):
            bound = attributes.attribute(script, instance, method.name, method)
            if method.name != "__init__":
                calls.call(script, bound, Arguments(open=True), method)


def _add_built_models(world: World, module: Module) -> None:
    """Models as this file builds them, with the objects and hooks that it gives them."""
    for instance in list(world.instances.values()):
        if instance.is_module and instance.origin and instance.origin[0] is module:
            world.add_root(Root(instance, ASSUMED))
