"""Where a function's own file uses its result."""

from __future__ import annotations

import ast

from dynlint.rewrite.kit.body import Body, body_at
from dynlint.rewrite.kit.changes import mentions, own_nodes
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import function_of
from dynlint.semantic.syntax import last_word


def uses_of_result(body: Body) -> list[tuple[Body, ast.expr]]:
    """Each call of a function, or read of a property, by name. Refuses any other use of it."""
    function = body.function
    if not isinstance(function, ast.FunctionDef):
        refuse()
    marks = [last_word(each) for each in function.decorator_list]
    require(marks in ([], ["property"], ["staticmethod"]))
    require(function.name != "forward" and not function.name.startswith("__"))
    found = []
    for caller, node in reads_of_name(body, function.name):
        if marks != ["property"]:
            require(function_of(caller.parent(node)) is node)
        use = node if marks == ["property"] else caller.parent(node)
        assert isinstance(use, ast.expr)
        found.append((caller, use))
    return found


def reads_of_name(body: Body, name: str) -> list[tuple[Body, ast.expr]]:
    """Each read of a variable or attribute of that name. Refuses one outside any function."""
    found: list[tuple[Body, ast.expr]] = []
    for statement in mentions(body.module, name):
        for node in own_nodes(statement):
            is_read = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
            if is_read and isinstance(node, ast.expr) and last_word(node) == name:
                reader = body if node in body.scope.parents else body_at(body.module, node)
                found.append((reader or refuse(), node))
    return found
