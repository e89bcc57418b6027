"""`x[torch.where(mask)] = 0` writes through the mask itself, which traces."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import is_tensor
from dynlint.rewrite.proof.masks import filled_with, is_mask


def build(site: Site) -> Fix:
    name, given, keywords = operation(site, site.node)
    options = [(each.arg, getattr(each.value, "value", None)) for each in keywords]
    require((name, options) in (("where", []), ("nonzero", [("as_tuple", True)])))
    target = site.parent(site.node)
    if not (isinstance(target, ast.Subscript) and len(given) == 1 and filled_with(site, target)):
        refuse()
    require(is_mask(site, given[0]) and is_tensor(site, target.value))
    site.assume(f"{site.quote(given[0])} has the first sizes of {site.quote(target.value)}")
    return site.fix("write through the mask", site.replace(site.node, site.code(given[0])))
