"""Where a function's own file uses its result."""

from __future__ import annotations

import ast

from dynlint.rewrite.kit.body import Body, body_at
from dynlint.rewrite.kit.changes import mentions, own_nodes
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import last_word
from dynlint.torchdb.tables import names

_WRAPPERS = ("compile", "DataParallel", "DistributedDataParallel")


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
            require(getattr(caller.parent(node), "func", None) is node)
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


def calls_of_instances(module: Module, cls: str) -> list[tuple[ast.stmt, ast.Call]]:
    """Calls of the variables and attributes that the file sets to a `cls`, compiled or not."""
    holders, found = [cls], []
    for name in holders:
        for statement in mentions(module, name):
            for node in own_nodes(statement):
                if isinstance(node, ast.Call) and _called(node) == name != cls:
                    found.append((statement, node))
            match statement:
                case ast.Assign(targets=[target], value=value) if _wrapped(value, cls) == name:
                    holders += [last_word(target)] * (last_word(target) not in ["", *holders])
    return found


def _called(node: ast.Call) -> str:
    function = node.func
    is_forward = isinstance(function, ast.Attribute) and function.attr == "forward"
    return last_word(getattr(function, "value", function) if is_forward else function)


def _wrapped(node: ast.expr, cls: str) -> str:
    """The class or variable inside `torch.compile(Model().to(device))` and the like."""
    while isinstance(node, ast.Call) and last_word(node.func) != cls:
        if last_word(node.func) in _WRAPPERS and node.args:
            node = node.args[0]
        elif isinstance(node.func, ast.Attribute) and node.func.attr in names("returns-self"):
            node = node.func.value
        else:
            return ""
    return cls if isinstance(node, ast.Call) else last_word(node)
