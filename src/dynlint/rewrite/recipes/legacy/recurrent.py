"""Suggests `allow_rnn`, under which Dynamo traces `nn.RNN`, `nn.GRU` and `nn.LSTM`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.changes import is_spelt
from dynlint.rewrite.kit.refusal import refuse, require


def build(context: Context) -> Fix:
    require(not is_spelt(context.module, "allow_rnn"))
    flag = context.spell("torch._dynamo.config.allow_rnn")
    context.changes("every recurrent layer in the process is now unrolled, once for each length")
    # Its CPU kernel saves nothing for the backward pass unless the input asks for that.
    context.doubt("no LSTM is compiled for training on the CPU on an input that needs no gradient")
    return context.fix(
        "let Dynamo trace it",
        statements.above(context, _first_use(context, flag), [Line(f"{flag} = True")]),
    )


def _first_use(context: Context, flag: str) -> ast.FunctionDef | ast.ClassDef:
    """The first definition below the import, so that every finding makes the same edit."""
    imports = context.module.bindings.of(flag.partition(".")[0])
    row = imports[0].statement.lineno if imports else 0
    for statement in context.source.tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.lineno > row:
            return statement
    refuse()
