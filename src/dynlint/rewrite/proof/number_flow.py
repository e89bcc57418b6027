"""Follows a value through its function, to the places where it is used."""

from __future__ import annotations

import ast

from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.operations import FACTORIES
from dynlint.rewrite.proof.shapes import held_by, is_number

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_MOST_STEPS = 8


def reads_after(site: Site, node: ast.AST) -> list[ast.Name] | None:
    """If `node` is a local that is assigned, or is assigned to one: what may read it. Else None."""
    parent = site.parent(node)
    if isinstance(parent, ast.Assign) and parent.value is node and len(parent.targets) == 1:
        node = parent.targets[0]
    if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
        return None
    if node.id in site.scope.shared:
        return None
    return site.scope.reads_of(node.id, site.statement_of(node))


def feeds_tensors(
    site: Site, node: ast.AST, is_flag: bool = False, steps: int = _MOST_STEPS
) -> bool:
    """Whether a number only ever meets tensors in arithmetic, where a 0-d tensor would do.

    A boolean tensor does for a flag only as a factor.
    """
    if not steps:
        return False
    if (reads := reads_after(site, node)) is not None:
        return bool(reads) and all(
            isinstance(read.ctx, ast.Load) and feeds_tensors(site, read, is_flag, steps - 1)
            for read in reads
        )
    allowed = (ast.Mult,) if is_flag else _ARITHMETIC
    match parent := site.parent(node):
        case ast.BinOp(left=left, op=op, right=right) if isinstance(op, allowed):
            other = right if left is node else left
            if tensor := site.tensor(other):
                return tensor.dtype != "bool" and not _is_made_on_cpu(site, other)
            return (
                not is_flag
                and is_number(site, other)
                and feeds_tensors(site, parent, False, steps - 1)
            )
        case ast.UnaryOp(op=ast.USub()) if not is_flag:
            return feeds_tensors(site, parent, False, steps - 1)
        case ast.AugAssign(target=ast.Name(id=name), op=op) if isinstance(op, allowed):
            held = held_by(site, name, parent)
            return bool(held and site.tensor(held))
    called = operation(site, parent)
    return called.name == "masked_fill" and called.operands[2:] == (node,)


def _is_made_on_cpu(site: Site, node: ast.expr) -> bool:
    """A number suits a tensor on any device, but a GPU tensor does not."""
    called = operation(
        site, site.scope.definition(node) or node if isinstance(node, ast.Name) else node
    )
    return called.name in FACTORIES and all(each.arg != "device" for each in called.keywords)
