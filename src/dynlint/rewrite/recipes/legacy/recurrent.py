"""Suggests `allow_rnn`, under which Dynamo traces `nn.RNN`, `nn.GRU` and `nn.LSTM`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.changes import is_spelt
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line


def build(site: Site) -> Fix:
    require(not is_spelt(site.module, "allow_rnn"))
    flag = site.spell("torch._dynamo.config.allow_rnn")
    site.changes("every recurrent layer in the process is now unrolled, once for each length")
    # Its CPU kernel saves nothing for the backward pass unless the input asks for that.
    site.doubt("no LSTM is compiled for training on the CPU on an input that needs no gradient")
    return site.fix(
        "let Dynamo trace it",
        statements.above(site, _first_use(site, flag), [Line(f"{flag} = True")]),
    )


def _first_use(site: Site, flag: str) -> ast.FunctionDef | ast.ClassDef:
    """The first definition below the import, so that every finding makes the same edit."""
    imports = site.module.bindings.of(flag.partition(".")[0])
    row = imports[0].statement.lineno if imports else 0
    for statement in site.source.tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.lineno > row:
            return statement
    refuse()
