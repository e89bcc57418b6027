"""A check of a tensor that only raises is made by `torch._assert_async` when compiling."""

from __future__ import annotations

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.recipes.branches.checks import (
    COMPILED_FAILURE,
    check_of,
    fixed_message,
    in_its_place,
)
from dynlint.rewrite.recipes.branches.predicates import predicate, split


def build(context: Context) -> Fix:
    check = check_of(context)
    plain, terms = split(context, check.test, check.fails_when)
    context.changes(COMPILED_FAILURE)
    passes = predicate(context, terms).opposite.true
    in_graph = call(context.spell("torch._assert_async"), passes, fixed_message(context, check))
    return context.fix(
        "check it inside the graph when compiling", in_its_place(context, plain, in_graph)
    )
