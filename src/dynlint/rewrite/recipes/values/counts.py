"""`bincount` with a `minlength` that no value reaches adds into a tensor of that size."""

from __future__ import annotations

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import call, number
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.idle import Past
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    name, given, keywords = operation(site, site.node)
    require(name == "bincount" and len(given) == 1 and [k.arg for k in keywords] == ["minlength"])
    values, size = given[0], keywords[0].value
    require(is_pure(site, values) and settings_in(site, size) is not None)
    steps = [operation(site, step).name for step, _ in Past(site, [values], everything=True).steps]
    # A position along an axis is bounded by a size, which is what `minlength` then states.
    is_position = next((each for each in steps if each not in ops.VIEWS | {""}), "") in (
        "argmax",
        "argmin",
        "topk",
    )
    (site.assume if is_position else site.doubt)(f"every value is below {site.quote(size)}")
    wide = site.code(values).dot("long()")
    zeros = call(wide.dot("new_zeros").text, site.code(size))
    ones = call(site.spell("torch.ones_like"), wide)
    counted = call(zeros.dot("scatter_add").text, number(0), wide, ones)
    return site.fix("count into a tensor of fixed size", site.replace(site.node, counted))
