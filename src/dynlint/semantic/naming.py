"""Whether a value is named like a mask by a parameter, attribute or key. Locals do not count."""

from __future__ import annotations

import ast

from dynlint.semantic.syntax import FunctionNode, assigned_targets, scope_statements

_INDEX_WORDS = frozenset({"idx", "ids", "ind", "inds", "index", "indices"})
_MAX_STEPS = 4


def is_called_a_mask(node: ast.AST, function: FunctionNode | None, steps: int = _MAX_STEPS) -> bool:
    """Whether it comes from a parameter, attribute, key or function with a name like `x_mask`."""
    match node:
        case ast.Name(id=name):
            if function is None or name in _parameters(function):
                return _ends_in_mask(name)
            sources = _assigned_to(name, function) if steps else []
            if steps and not sources:  # it is an enclosing function's
                return _ends_in_mask(name)
            return any(is_called_a_mask(each, function, steps - 1) for each in sources)
        case ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(value=str(name))):
            return _ends_in_mask(name)
        case ast.Subscript(value=inner):
            return is_called_a_mask(inner, function, steps)
        case ast.Call(func=ast.Attribute(attr="get" | "pop"), args=[ast.Constant(str(name)), *_]):
            return _ends_in_mask(name)
        case ast.Call(func=ast.Name(id=name)):
            return _ends_in_mask(name)
        case ast.Call(func=ast.Attribute(value=inner, attr=name)):
            return _ends_in_mask(name) or (
                name in _KEEP_VALUES and is_called_a_mask(inner, function, steps)
            )
        case ast.BinOp(left=left, op=ast.BitAnd() | ast.BitOr(), right=right):
            return any(is_called_a_mask(side, function, steps) for side in (left, right))
    return False


_KEEP_VALUES = frozenset(
    {"clone", "contiguous", "cpu", "cuda", "detach", "expand", "expand_as", "flatten", "permute"}
    | {"repeat", "reshape", "squeeze", "to", "transpose", "unsqueeze", "view"}
)


def _ends_in_mask(name: str) -> bool:
    words = name.lower().split("_")
    return words[-1] in ("mask", "masks") and _INDEX_WORDS.isdisjoint(words)


def _parameters(function: FunctionNode) -> list[str]:
    given = function.args
    return [each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)]


def _assigned_to(name: str, function: FunctionNode) -> list[ast.expr]:
    found: list[ast.expr] = []
    for statement, _ in scope_statements(function.body if isinstance(function.body, list) else []):
        if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For)):
            continue
        targets = [t.id if isinstance(t, ast.Name) else "" for t in assigned_targets(statement)]
        source = statement.iter if isinstance(statement, ast.For) else statement.value
        if name in targets and source:
            parts = _parts(source)
            is_paired = len(targets) > 1 and len(parts) == len(targets)
            found.append(parts[targets.index(name)] if is_paired else source)
    return found


def _parts(node: ast.expr) -> list[ast.expr]:
    """The elements of a display, or the arguments of a call such as `zip`."""
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        return node.elts
    return node.args if isinstance(node, ast.Call) else []
