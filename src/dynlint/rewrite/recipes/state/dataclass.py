"""A dataclass that goes into or out of an exported program is registered, below its definition.

The event stands on a call that builds the dataclass, on an expression that holds one, on a `return`
of either, or on a parameter that is annotated with it. The class must be in the same file.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.changes import mentions, own_nodes
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import function_of
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk


def build(context: Context) -> Fix:
    cls = _definition(context)
    marks = [context.meaning(function_of(each) or each) for each in cls.decorator_list]
    require(marks == ["dataclasses.dataclass"] and not cls.bases)
    require(
        not any(
            isinstance(each, ast.FunctionDef) and each.name in ("__init__", "__post_init__")
            for each in cls.body
        )
    )
    require(not any(isinstance(node, ast.keyword) and node.arg == "init" for node in walk(cls)))
    require(not any(map(_registers, mentions(context.module, cls.name))))
    context.needs((2, 3))
    context.assume(f"no other file registers `{cls.name}`")
    context.changes("torch's pytree functions now look inside it")
    register = context.spell("torch.export.register_dataclass")
    imports = context.module.bindings.of(register.partition(".")[0])
    require(not imports or imports[0].statement.lineno < cls.lineno)
    name = f'f"{{__name__}}.{cls.name}"'
    lines = [Line(f"{register}({cls.name}, serialized_type_name={name})")]
    return context.fix(
        "register the dataclass", statements.after(context, cls, lines, blank_lines=2)
    )


def _definition(context: Context) -> ast.ClassDef:
    node = context.node
    node = (node.value if isinstance(node, ast.Return) else node) or refuse()
    if cls := facts.class_of(context.value(node)):
        module, found = facts.lineage(cls)[0]
        require(module is context.module)
        name = found.name
    else:
        named = node.annotation if isinstance(node, ast.arg) else (function_of(node) or node)
        name = named.id if isinstance(named, ast.Name) and context.is_global(named.id) else refuse()
    match context.module.bindings.of(name):
        case [(ast.ClassDef() as definition, False)] if not cls or definition is found:
            return definition
    refuse()


def _registers(statement: ast.stmt) -> bool:
    calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call)]
    return any("register_" in last_word(each.func) for each in calls)
