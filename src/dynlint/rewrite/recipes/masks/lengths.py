"""A slice up to a length that a tensor holds keeps its full size, under a mask of positions."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import COMPARISON, Code, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.masks import bounded_axis, filled_with, parts_of, reduction_along
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    length = getattr(site.event, "part", None) or refuse()
    subscript, part, position = bounded_axis(site, length)
    tensor = site.tensor(length)
    require(tensor and tensor.dtype in ("int", "") and is_pure(site, subscript.slice))
    site.assume(
        f"{site.quote(length)} is not negative, and is on the CPU or on that tensor's device"
    )
    indices = [":" if each is part else site.code(each).text for each in parts_of(subscript)]
    while indices and indices[-1] == ":":
        indices.pop()
    base = site.code(subscript.value)
    view = Code(f"{base.atom}[{', '.join(indices)}]") if indices else base
    size = base.dot(f"shape[{parts_of(subscript).index(part)}]")
    positions = call(site.spell("torch.arange"), size, Code(f"device={base.dot('device').text}"))
    symbol = "<" if isinstance(part, ast.Slice) and part.upper else ">="
    inside = Code(f"{positions.text} {symbol} {site.code(length).at(COMPARISON + 1)}", COMPARISON)
    moved = view.dot(f"movedim({position}, -1)")
    if value := filled_with(site, subscript):
        line = Line(call(moved.dot("masked_fill_").text, inside, site.code(value)).text)
        edit = statements.rewrite(site, site.statement, site.statement, [line])
        return site.fix("fill under a mask of positions", edit)
    kind, reduction = reduction_along(site, subscript, position) or refuse()
    site.changes("the terms are added in another order, which can change the last digits")
    total = call(site.spell("torch.where"), inside, moved, number(0)).dot("sum(-1)")
    if kind == "mean":
        site.assume("the sum and the count fit the dtype, which float16 may not")
        total = total.op("/", inside.dot("sum()"))
    return site.fix("keep the size, under a mask of positions", site.replace(reduction, total))
