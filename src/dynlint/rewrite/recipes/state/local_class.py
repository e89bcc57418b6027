"""A class that uses nothing of the function that defines it moves to the top level."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.changes import mentions, own_nodes
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.source.syntax.nodes import walk


def build(site: Site) -> Fix:
    cls, top = site.node, [*site.enclosing, site.function][0]
    if not isinstance(cls, ast.ClassDef) or isinstance(top, ast.Lambda):
        refuse()
    require(not (cls.decorator_list or cls.keywords) and len(site.scope.bindings[cls.name]) == 1)
    require(all(isinstance(each, ast.FunctionDef) or _is_literal(each) for each in cls.body))
    for node in walk(cls):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id != cls.name:
            bindings = site.scope.bindings.get(node.id, [])
            require(
                all(site.scope.is_inside(each, cls) for each in bindings)
                or _is_own(site, node, cls)
            )
            require(not site.is_captured(node.id))
            require(all(b.statement.lineno < top.lineno for b in site.module.bindings.of(node.id)))
    require(
        all(
            each in site.scope.parents
            for each in mentions(site.module, cls.name)
            if _spells(each, cls.name)
        )
    )
    for read in site.scope.reads.get(cls.name, []):
        require(isinstance(getattr(site.parent(read), "ctx", ast.Load()), ast.Load))
    site.changes("every call now shares one class")
    moved = Line(statements.text_of(site, cls, cls), cls)
    return site.fix(
        "define it once, at the top level",
        statements.above(site, top, [moved]),
        statements.remove(site, cls),
    )


def _is_literal(statement: ast.stmt) -> bool:
    """Whether it only names an immutable constant, or is a docstring."""
    value = getattr(statement, "value", None)
    allowed = (ast.Constant, ast.UnaryOp, ast.Tuple)
    is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass)
    return is_plain and (value is None or all(isinstance(each, allowed) for each in walk(value)))


def _is_own(site: Site, read: ast.Name, cls: ast.ClassDef) -> bool:
    """Whether it is a parameter of the method that reads it."""
    method = next((each for each in cls.body if site.scope.is_inside(read, each)), None)
    in_body = isinstance(method, ast.FunctionDef) and start_of(read) >= start_of(method.body[0])
    return in_body and any(
        getattr(each, "arg", "") == read.id for each in walk(getattr(method, "args", cls))
    )


def _spells(statement: ast.stmt, name: str) -> bool:
    nodes = [statement, *own_nodes(statement)]
    return any(
        name in (getattr(n, "id", ""), getattr(n, "name", ""), getattr(n, "asname", ""))
        for n in nodes
    )
