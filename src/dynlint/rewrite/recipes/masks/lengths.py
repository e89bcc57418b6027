"""A slice up to a length that a tensor holds keeps its full size, under a mask of positions."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import COMPARISON, Code, call, number
from dynlint.rewrite.kit.facts import Index
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.masks import bounded_axis, filled_with, parts_of, reduction_along
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    length = context.event.part if isinstance(context.event, Index) else refuse()
    subscript, part, position = bounded_axis(context, length)
    tensor = context.tensor(length)
    require(tensor and tensor.dtype in ("int", "") and is_pure(context, subscript.slice))
    context.assume(
        f"{context.quote(length)} is not negative, and is on the CPU or on that tensor's device"
    )
    indices = [":" if each is part else context.code(each).text for each in parts_of(subscript)]
    while indices and indices[-1] == ":":
        indices.pop()
    base = context.code(subscript.value)
    view = Code(f"{base.atom}[{', '.join(indices)}]") if indices else base
    size = base.dot(f"shape[{parts_of(subscript).index(part)}]")
    positions = call(context.spell("torch.arange"), size, Code(f"device={base.dot('device').text}"))
    symbol = "<" if isinstance(part, ast.Slice) and part.upper else ">="
    inside = Code(
        f"{positions.text} {symbol} {context.code(length).at(COMPARISON + 1)}", COMPARISON
    )
    is_last = context.rank(subscript.value) == parts_of(subscript).index(part) + 1
    moved = view if is_last else view.dot(f"movedim({position}, -1)")
    if value := filled_with(context, subscript):
        line = Line(call(moved.dot("masked_fill_").text, inside, context.code(value)).text)
        edit = statements.rewrite(context, context.statement, context.statement, [line])
        return context.fix("fill under a mask of positions", edit)
    kind, reduction = reduction_along(context, subscript, position) or refuse()
    context.changes("the terms are added in another order, which can change the last digits")
    total = call(context.spell("torch.where"), inside, moved, number(0)).dot("sum(-1)")
    if kind == "mean":
        context.assume("the sum and the count fit the dtype, which float16 may not")
        total = total.op("/", inside.dot("sum()"))
    return context.fix(
        "keep the size, under a mask of positions", context.replace(reduction, total)
    )
