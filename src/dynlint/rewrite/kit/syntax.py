"""Typed access to the parts of a node that may be of any kind."""

from __future__ import annotations

import ast

from dynlint.semantic.syntax import DEFINITIONS

NOT_LITERAL = object()


def literal(node: ast.AST | None) -> object:
    """The value of a constant, or of a negated number; else `NOT_LITERAL`."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    return NOT_LITERAL


def name_of(node: ast.AST | None) -> str:
    """The name of a variable; "" for any other node."""
    return node.id if isinstance(node, ast.Name) else ""


def attribute_of(node: ast.AST | None) -> str:
    """The `name` of `x.name`; "" for any other node."""
    return node.attr if isinstance(node, ast.Attribute) else ""


def owner_of(node: ast.AST | None) -> ast.expr | None:
    """The `x` of `x.name`."""
    return node.value if isinstance(node, ast.Attribute) else None


def function_of(node: ast.AST | None) -> ast.expr | None:
    """The `f` of `f(...)`."""
    return node.func if isinstance(node, ast.Call) else None


def arguments_of(node: ast.AST | None) -> list[ast.expr]:
    """The positional arguments of a call; none for any other node."""
    return node.args if isinstance(node, ast.Call) else []


def items_of(node: ast.expr) -> list[ast.expr]:
    """The items of a tuple or list display; any other expression is its own only item."""
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


def operator_of(node: ast.AST | None) -> ast.AST | None:
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.AugAssign):
        return node.op
    return None


def assigned_value(node: ast.AST | None) -> ast.expr | None:
    return node.value if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) else None


def iterated_by(node: ast.AST | None) -> ast.expr | None:
    """What a `for` loop or a comprehension's clause goes through."""
    return node.iter if isinstance(node, ast.For | ast.comprehension) else None


def decorators_of(node: ast.AST) -> list[ast.expr]:
    return node.decorator_list if isinstance(node, DEFINITIONS) else []


def handlers_of(node: ast.AST) -> list[ast.ExceptHandler]:
    return [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.ExceptHandler)]


def is_target(node: ast.AST) -> bool:
    """Whether a name, attribute or item is assigned to or deleted."""
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    return False


def spelt_names(node: ast.AST) -> tuple[object, ...]:
    """The identifiers and the string that the node itself holds."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
            return (name,)
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return (name,)
        case ast.alias(name=name, asname=other):
            return name, other
    return ()
