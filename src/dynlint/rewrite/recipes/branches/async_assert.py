"""A check of a tensor that only raises becomes `torch._assert_async`."""

from __future__ import annotations

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.recipes.branches.checks import check_of, in_its_place, literal
from dynlint.rewrite.recipes.branches.predicates import predicate, split


def build(site: Site) -> Fix:
    test, fails_when, message = check_of(site)
    plain, terms = split(site, test, fails_when)
    site.changes(
        "a failure is now a RuntimeError with a fixed message, "
        "and on a GPU a device assert that can't be caught"
    )
    site.needs((2, 1))
    passes = predicate(site, terms).opposite.true
    check = call(site.spell("torch._assert_async"), passes, literal(site, message))
    return site.fix("check it inside the graph", in_its_place(site, plain, check))
