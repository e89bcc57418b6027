"""`new_full` and `full_like` need a number, where `fill_` takes a 0-d tensor too."""

from __future__ import annotations

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    name, given, keywords = operation(context, context.node)
    require(all(each.arg in ("dtype", "device") for each in keywords))
    options = [Code(f"{each.arg}={context.code(each.value).text}") for each in keywords]
    if name == "new_full" and len(given) == 3:
        empty = call(context.code(given[0]).dot("new_empty").text, context.code(given[1]), *options)
    else:
        require(name == "full_like" and len(given) == 2)
        empty = call(context.spell("torch.empty_like"), context.code(given[0]), *options)
    require(context.tensor(given[-1]) and all(is_pure(context, each) for each in keywords))
    context.changes("a value that the dtype can't hold is no longer an error")
    filled = call(empty.dot("fill_").text, context.code(given[-1]))
    return context.fix("fill it inside the graph", context.replace(context.node, filled))
