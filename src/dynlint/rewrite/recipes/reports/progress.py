"""A loop goes without its progress bar when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.kit.code import call, ternary
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import iterated_by
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    bar = context.node
    loop = context.parent(bar)
    if context.callee(loop) in ("builtins.enumerate", "builtins.zip"):
        user, loop = loop, context.parent(loop)
    else:
        user = bar
    if not (isinstance(bar, ast.Call) and bar.args and iterated_by(loop) is user):
        refuse()
    require(not any(isinstance(argument, ast.Starred) for argument in bar.args))
    require(all(is_pure(context, keyword) for keyword in bar.keywords))
    name = context.callee(bar)
    if name.startswith("tqdm.") and name.endswith(".trange"):
        require(context.meaning(ast.Name("range")) == "builtins.range")
        items = call("range", *map(context.code, bar.args))
    else:
        require(name in library.PROGRESS_BARS and len(bar.args) == 1)
        items = context.code(bar.args[0])
    context.changes("no progress bar is shown when compiled")
    guarded = ternary(items, is_compiling(context), context.code(bar))
    return context.fix("skip the bar when compiling", context.replace(bar, guarded))
