"""`Variable(t)` has been another spelling of `t.detach()` since torch 0.4."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import (
    NONE,
    options_of,
)
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.imports import imported_as
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import shows_tensor
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    match node := site.node:
        case ast.Call(args=[subject, *flags]) if _is_variable(site, node):
            require(not isinstance(subject, ast.Starred) and len(flags) <= 1)
        case _:
            refuse()
    for keyword in node.keywords:
        if keyword.arg == "volatile":
            require(is_pure(site, keyword.value))
            site.changes("the warning that `volatile` has no effect is gone")
        else:
            require(keyword.arg == "requires_grad")
            flags.append(keyword.value)
    require(all(alike(each, ast.Constant(False)) for each in flags))
    code = site.code(subject)
    if not _is_detached(site, subject):
        # The call takes only a tensor, or None, of which it makes an empty one.
        require(NONE not in options_of(site.value(subject)))
        if not (shows_tensor(site, subject) or _is_never_none(site, subject)):
            site.assume(f"{site.quote(subject)} is not None")
        code = code.dot("detach()")
    return site.fix("`Variable` only detaches", site.replace(node, code))


def _is_variable(site: Site, node: ast.Call) -> bool:
    """A file may import it from both of its modules."""
    name = getattr(node.func, "id", "")
    bindings = site.module.bindings.of(name) if name and site.is_global(name) else []
    meanings = {imported_as(each.statement, name) for each in bindings} or {site.callee(node)}
    return meanings <= {"torch.autograd.Variable", "torch.autograd.variable.Variable"}


def _is_detached(site: Site, node: ast.expr) -> bool:
    """Whether it is a new tensor that needs no gradient."""
    name, _, keywords = operation(site, node)
    is_factory = name in ops.FACTORIES | ops.UNREPEATABLE_FACTORIES | ops.LIKE
    return (
        is_factory and bool(site.callee(node)) and all(k.arg != "requires_grad" for k in keywords)
    )


def _is_never_none(site: Site, node: ast.expr) -> bool:
    given = site.scope.definition(node) if isinstance(node, ast.Name) else node
    is_computed = isinstance(given, ast.BinOp | ast.UnaryOp | ast.Compare)
    return is_computed or (isinstance(given, ast.Call) and site.tensor(given) is not None)
