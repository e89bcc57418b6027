"""A layer that is built on every call is never trained, so its weights are always its first ones.

A norm layer's are ones and zeros, and its function does the same. Any other layer's are drawn anew,
so building it once is only a suggestion.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.classes import Constructor
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.facts import (
    Seq,
)
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import attribute_of
from dynlint.rewrite.proof.calls import user_of
from dynlint.rewrite.proof.constants import Inputs
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.source.syntax.nodes import walk

_BATCH_NORMS = ("BatchNorm1d", "BatchNorm2d", "BatchNorm3d")


def build(context: Context) -> Fix:
    made = context.node
    namespace, _, name = context.callee(made).rpartition(".")
    require(namespace == "torch.nn" and name != "Parameter")
    assert isinstance(made, ast.Call)
    if name in (*_BATCH_NORMS, "LayerNorm", "GroupNorm"):
        return _as_function(context, made, name)
    inputs = Inputs(context)
    require(all(inputs.take(part) for part in [*made.args, *(k.value for k in made.keywords)]))
    constructor = Constructor(context)
    require(not inputs.names & constructor.scope.bindings.keys())
    context.doubt("one draw of its weights may serve every call")
    context.changes("it stays out of the `state_dict`, so it is still not trained, saved or moved")
    held = f"{context.self_name}.{constructor.new_attribute(name.lower())}"
    line = Line(f"{held} = ({context.code(made, inputs.swaps).text},)", context.statement)
    edit = constructor.add(constructor.steps[-1], line)
    return context.fix(
        "build it once, in `__init__`", edit, context.replace(made, Code(f"{held}[0]"))
    )


def _as_function(context: Context, made: ast.Call, name: str) -> Fix:
    require(
        all(k.arg == "eps" for k in made.keywords) and all(is_pure(context, n) for n in made.args)
    )
    require(len(made.args) == 1 + (name == "GroupNorm"))
    placed: ast.AST = made
    while attribute_of(context.parent(placed)) in ("to", "cuda"):
        placed = user_of(context, placed)
        require(
            isinstance(placed, ast.Call) and all(is_pure(context, each) for each in placed.args)
        )
    edits, use = [], placed
    if (reads := reads_after(context, placed)) is not None:
        use = reads[0] if len(reads) == 1 else refuse()
        require(isinstance(use, ast.Name) and context.scope.definition(use) is placed)
        names = [each for each in walk(made) if isinstance(each, ast.Name)]
        require(
            all(context.scope.version(n.id, n) is context.scope.version(n.id, use) for n in names)
        )
        edits.append(statements.remove(context, context.statement))
    match run := context.parent(use):
        case ast.Call(func=function, args=[given], keywords=[]) if function is use:
            pass
        case _:
            refuse()
    first = context.code(made.args[0])
    if name == "LayerNorm":
        is_one = context.number_type(made.args[0]) == "int"
        require(is_one or isinstance(context.value(made.args[0]), Seq))
        function_name, arguments = "layer_norm", [Code(f"[{first.text}]") if is_one else first]
    elif name == "GroupNorm":
        function_name, arguments = "group_norm", [first]
    else:
        function_name, arguments = "batch_norm", [Code("None"), Code("None"), Code("training=True")]
    options = [Code(f"eps={context.code(each.value).text}") for each in made.keywords]
    context.changes("the result needs no gradient now, unless its input does")
    code = call(
        context.spell(f"torch.nn.functional.{function_name}"),
        context.code(given),
        *arguments,
        *options,
    )
    return context.fix("call its function", *edits, context.replace(run, code))
