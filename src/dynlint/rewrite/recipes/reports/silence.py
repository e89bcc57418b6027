"""A filter that only silences warnings is not set when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    match statement := context.statement:
        case ast.Expr(value=ast.Call(args=[ast.Constant("ignore"), *_]) as asked):
            require(context.callee(asked) in ("warnings.simplefilter", "warnings.filterwarnings"))
        case _:
            refuse()
    require(
        asked is context.node and all(is_pure(context, n) for n in [*asked.args, *asked.keywords])
    )
    context.changes("warnings are no longer silenced when compiled")
    header = f"if {is_compiling(context).negated().text}:"
    return context.fix(
        "skip it when compiling", statements.nest(context, statement, statement, header)
    )
