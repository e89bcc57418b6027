"""A filter that only silences warnings is not set when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.guards import is_compiling
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    match statement := site.statement:
        case ast.Expr(value=ast.Call(args=[ast.Constant("ignore"), *_]) as asked):
            require(site.callee(asked) in ("warnings.simplefilter", "warnings.filterwarnings"))
        case _:
            refuse()
    require(asked is site.node and all(is_pure(site, n) for n in [*asked.args, *asked.keywords]))
    site.changes("warnings are no longer silenced when compiled")
    header = f"if {is_compiling(site).negated().text}:"
    return site.fix("skip it when compiling", statements.nest(site, statement, statement, header))
