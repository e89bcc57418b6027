"""`new_full` and `full_like` need a number, where `fill_` takes a 0-d tensor too."""

from __future__ import annotations

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    name, given, keywords = operation(site, site.node)
    require(all(each.arg in ("dtype", "device") for each in keywords))
    options = [Code(f"{each.arg}={site.code(each.value).text}") for each in keywords]
    if name == "new_full" and len(given) == 3:
        empty = call(site.code(given[0]).dot("new_empty").text, site.code(given[1]), *options)
    else:
        require(name == "full_like" and len(given) == 2)
        empty = call(site.spell("torch.empty_like"), site.code(given[0]), *options)
    require(site.tensor(given[-1]) and all(is_pure(site, each) for each in keywords))
    site.changes("a value that the dtype can't hold is no longer an error")
    filled = call(empty.dot("fill_").text, site.code(given[-1])).dot("detach()")
    return site.fix("fill it inside the graph", site.replace(site.node, filled))
