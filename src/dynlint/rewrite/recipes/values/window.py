"""A slice of fixed length, whose start a tensor holds, is picked by its positions."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, alike, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.aliasing import check_may_be_copy
from dynlint.rewrite.proof.kinds import is_read, is_tensor
from dynlint.rewrite.proof.masks import parts_of
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.recipes.branches.predicates import read_tensor, whole_read
from dynlint.rewrite.recipes.values.kept_tensor import detached, has_odd_width
from dynlint.source.syntax.nodes import walk


def build(site: Site) -> Fix:
    read = whole_read(site, site.node)
    subject = read_tensor(site, read) or refuse()
    require(getattr(site.tensor(subject), "dtype", "") == "int")
    require(not has_odd_width(site, subject) and site.callee(read) != "builtins.bool")
    uses = reads_after(site, read) or refuse()
    require(all(site.scope.definition(use) is read for use in uses))
    windows = [part for use in uses if isinstance(part := site.parent(use), ast.Slice)]
    require(len(uses) == 2 * len(windows))
    site.assume(
        f"{site.quote(subject)} is not negative, is on the CPU or on that tensor's device, "
        "and leaves the whole window inside the tensor"
    )
    start = detached(site, subject, "int", is_copied=False).dot("reshape(())")
    picks = dict(_picked(site, window) for window in windows)
    require(len(site.outermost(picks)) == len(windows))
    edits = [site.replace(read, start), *(site.replace(*pick) for pick in picks.items())]
    return site.fix("pick the window by its positions", *sorted(edits))


def _picked(site: Site, window: ast.Slice) -> tuple[ast.AST, Code]:
    match window:
        case ast.Slice(ast.Name() as start, ast.BinOp(left, ast.Add(), right), None):
            length = right if alike(left, start) else left if alike(right, start) else refuse()
        case _:
            refuse()
    require(is_pure(site, length) and not any(is_read(site, each) for each in walk(length)))
    require(not site.tensor(length))
    outer = site.parent(window)
    subscript = site.parent(outer) if isinstance(outer, ast.Tuple) else outer
    if not isinstance(subscript, ast.Subscript):
        refuse()
    require(is_tensor(site, subscript.value) and is_pure(site, subscript.value))
    check_may_be_copy(site, subscript)
    parts, base = parts_of(subscript), site.code(subscript.value)
    dots = [at for at, each in enumerate(parts) if alike(each, ast.Constant(...))]
    require(sum(isinstance(each, ast.Slice) for each in parts) + len(dots) == len(parts))
    at = parts.index(window)
    axis = at - len(parts) if dots and dots[0] < at else at
    others = [":" if each is window else site.source.segment(each) for each in parts]
    rest = base if set(others) <= {":", "..."} else Code(f"{base.atom}[{', '.join(others)}]")
    device = Code(f"device={_device_of(site, subscript.value).text}")
    positions = site.code(start).op(
        "+", call(site.spell("torch.arange"), site.code(length), device)
    )
    return subscript, call(rest.dot("index_select").text, number(axis), positions)


def _device_of(site: Site, tensor: ast.expr) -> Code:
    while isinstance(tensor, ast.Subscript) and is_tensor(site, tensor.value):
        tensor = tensor.value
    return site.code(tensor).dot("device")
