"""A loop goes without its progress bar when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import call, ternary
from dynlint.rewrite.kit.guards import is_compiling
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    bar = site.node
    loop = site.parent(bar)
    if site.callee(loop) in ("builtins.enumerate", "builtins.zip"):
        user, loop = loop, site.parent(loop)
    else:
        user = bar
    if not (isinstance(bar, ast.Call) and bar.args and getattr(loop, "iter", None) is user):
        refuse()
    require(not any(isinstance(argument, ast.Starred) for argument in bar.args))
    require(all(is_pure(site, keyword) for keyword in bar.keywords))
    name = site.callee(bar)
    if name.startswith("tqdm.") and name.endswith(".trange"):
        require(site.meaning(ast.Name("range")) == "builtins.range")
        items = call("range", *map(site.code, bar.args))
    else:
        require(name in library.PROGRESS_BARS and len(bar.args) == 1)
        items = site.code(bar.args[0])
    site.changes("no progress bar is shown when compiled")
    guarded = ternary(items, is_compiling(site), site.code(bar))
    return site.fix("skip the bar when compiling", site.replace(bar, guarded))
