"""Reads the ways of writing a two-way choice as one structure."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.refusal import refuse, require


class Choice(NamedTuple):
    """An `if`. Where its body returns, the statements after it count as its `else`."""

    statement: ast.If
    taken: list[ast.stmt]
    otherwise: list[ast.stmt]
    follows: bool
    """Whether `otherwise` comes after the statement, and not under an `else`."""

    @property
    def last(self) -> ast.stmt:
        return self.otherwise[-1] if self.follows else self.statement


def choice_of(context: Context, statement: ast.AST) -> Choice:
    if not isinstance(statement, ast.If):
        refuse()
    if statement.orelse or not isinstance(statement.body[-1], ast.Return):
        return Choice(statement, statement.body, statement.orelse, follows=False)
    head: ast.stmt = statement
    while statements.is_elif(context, head):
        outer = context.parent(head)
        assert isinstance(outer, ast.If)
        require(isinstance(outer.body[-1], ast.Return | ast.Raise))
        head = outer
    block = context.scope.block_of(head)
    rest = block[context.scope.index_of(head) + 1 :]
    require(rest and isinstance(rest[-1], ast.Return))
    return Choice(statement, statement.body, rest, follows=True)


def header_for(context: Context, choice: Choice, plain: str) -> str:
    """What is left of the `if` line, once only the plain part of its test remains."""
    is_elif = statements.is_elif(context, choice.statement)
    if plain:
        return f"{'elif' if is_elif else 'if'} {plain}:"
    return "else:" if is_elif and not choice.follows else ""


def as_lines(context: Context, run: list[ast.stmt]) -> list[statements.Line]:
    """Statements as they stand, with the comments between them."""
    first, last = run[0], run[-1]
    if len(run) == 1 and not isinstance(first, ast.If):
        return [statements.Line(context.source.segment(first), first)]
    require(not statements.is_elif(context, first))
    return [statements.Line(statements.text_of(context, first, last), first)]
