"""A dataclass that goes into or out of an exported program is registered, below its definition.

The event stands on a call that builds the dataclass, on an expression that holds one, on a `return`
of either, or on a parameter that is annotated with it. The class must be in the same file.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import facts, statements
from dynlint.rewrite.kit.changes import mentions, own_nodes
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk


def build(site: Site) -> Fix:
    cls = _definition(site)
    marks = [site.meaning(getattr(each, "func", each)) for each in cls.decorator_list]
    require(marks == ["dataclasses.dataclass"] and not cls.bases)
    require(
        not any(
            isinstance(each, ast.FunctionDef) and each.name in ("__init__", "__post_init__")
            for each in cls.body
        )
    )
    require(not any(getattr(node, "arg", "") == "init" for node in walk(cls)))
    require(not any(map(_registers, mentions(site.module, cls.name))))
    site.needs((2, 3))
    site.assume(f"no other file registers `{cls.name}`")
    site.changes("torch's pytree functions now look inside it")
    register = site.spell("torch.export.register_dataclass")
    imports = site.module.bindings.of(register.partition(".")[0])
    require(not imports or imports[0].statement.lineno < cls.lineno)
    name = f'f"{{__name__}}.{cls.name}"'
    lines = [Line(""), Line(""), Line(f"{register}({cls.name}, serialized_type_name={name})")]
    return site.fix("register the dataclass", statements.after(site, cls, lines))


def _definition(site: Site) -> ast.ClassDef:
    node = site.node
    node = (node.value if isinstance(node, ast.Return) else node) or refuse()
    if cls := facts.class_of(site.value(node)):
        module, found = facts.lineage(cls)[0]
        require(module is site.module)
        name = found.name
    else:
        named = node.annotation if isinstance(node, ast.arg) else getattr(node, "func", node)
        name = named.id if isinstance(named, ast.Name) and site.is_global(named.id) else refuse()
    match site.module.bindings.of(name):
        case [(ast.ClassDef() as definition, False)] if not cls or definition is found:
            return definition
    refuse()


def _registers(statement: ast.stmt) -> bool:
    calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call)]
    return any("register_" in last_word(each.func) for each in calls)
