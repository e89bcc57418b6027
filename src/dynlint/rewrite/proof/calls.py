"""Reads calls of torch operations alike, whether they are spelt as functions or as methods."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.infer.domain.values import Instance, Tensor, Unknown, options_of
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.source.syntax.nodes import walk

_HARMLESS = (
    ops.ELEMENTWISE
    | ops.REDUCTIONS
    | ops.METADATA
    | ops.MAY_ALIAS
    | ops.READ_ONLY_METHODS
    | {"stack", "cat", "matmul"}
)
_EFFECTS = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


class Operation(NamedTuple):
    name: str = ""
    operands: tuple[ast.expr, ...] = ()
    """Positional arguments, with a method's receiver first."""
    keywords: tuple[ast.keyword, ...] = ()

    @property
    def subject(self) -> ast.expr | None:
        """Its operand, if it has no other argument."""
        return self.operands[0] if len(self.operands) == 1 and not self.keywords else None


def operation(site: Site, node: ast.AST) -> Operation:
    """A call of a torch function or of what may be a tensor's method; else one with no name."""
    if not isinstance(node, ast.Call) or any(isinstance(a, ast.Starred) for a in node.args):
        return Operation()
    if any(keyword.arg in (None, "out", "inplace") for keyword in node.keywords):
        return Operation()
    namespace, _, name = site.callee(node).rpartition(".")
    if namespace in ops.TORCH_NAMESPACES:
        if name in ops.IN_PLACE_FLAG and len(node.args) >= ops.IN_PLACE_FLAG[name]:
            return Operation()
        return Operation(name, tuple(node.args), tuple(node.keywords))
    if not namespace and isinstance(node.func, ast.Attribute):
        owner = node.func.value
        kinds = options_of(site.value(owner))
        if not site.is_self(owner) and any(isinstance(kind, Tensor | Unknown) for kind in kinds):
            return Operation(node.func.attr, (owner, *node.args), tuple(node.keywords))
    return Operation()


def is_dense_layer(site: Site, node: ast.AST) -> bool:
    """Whether it calls one of torch's layers that only computes a new tensor."""
    layer = site.value(node.func) if isinstance(node, ast.Call) else None
    return isinstance(layer, Instance) and layer.external in ops.DENSE_LAYERS and not layer.hooks


def has_no_effects(site: Site, root: ast.AST) -> bool:
    """Whether evaluating it changes nothing, so that it may be skipped, moved or repeated."""
    for node in walk(root):
        is_used_up = (
            isinstance(node, ast.Name) and getattr(site.value(node), "kind", "") == "iterator"
        )
        if is_used_up or isinstance(node, _EFFECTS):
            return False
        if isinstance(node, ast.Call) and not _only_computes(site, node):
            return False
    return True


def _only_computes(site: Site, node: ast.Call) -> bool:
    name = site.callee(node)
    if name in ops.PURE_FUNCTIONS or name.startswith("math."):
        return True
    if name in ops.FLOAT_CLOCKS or operation(site, node).name in _HARMLESS:
        return True
    return (
        not name
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in ops.READ_ONLY_METHODS
        and not isinstance(site.value(node.func.value), Instance)
    )
