"""`bincount` with a `minlength` that no value reaches is a sum of one-hot rows."""

from __future__ import annotations

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.untaken import BackwardSlice
from dynlint.torchdb import operators as ops


def build(context: Context) -> Fix:
    name, given, keywords = operation(context, context.node)
    require(name == "bincount" and len(given) == 1 and [k.arg for k in keywords] == ["minlength"])
    values, size = given[0], keywords[0].value
    require(settings_in(context, size) is not None)
    steps = [
        operation(context, step).name
        for step, _ in BackwardSlice(context, [values], everything=True).steps
    ]
    # A position along an axis is bounded by a size, which is what `minlength` then states.
    is_position = next((each for each in steps if each not in ops.VIEWS | {""}), "") in (
        "argmax",
        "argmin",
        "topk",
    )
    (context.assume if is_position else context.doubt)(
        f"every value is below {context.quote(size)}"
    )
    classes = context.code(values) if is_position else context.code(values).dot("long()")
    context.changes("it makes a table with a row for each value")
    counted = call(context.spell("torch.nn.functional.one_hot"), classes, context.code(size)).dot(
        "sum(0)"
    )
    return context.fix("count into a tensor of fixed size", context.replace(context.node, counted))
