"""What a rule's own rewrite works with."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from dynlint.core.findings import Finding
from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.kit.facts import Event

if TYPE_CHECKING:
    from dynlint.rewrite.edits.context import Context


class Draft:
    """A rewrite of one finding. It is safe until `assume`, `changes` or `doubt` is called."""

    def __init__(self, context: Context) -> None:
        self.event = context.event
        self._context = context
        self._edits: list[Edit] = []

    def text(self, node: ast.expr) -> str:
        """An expression as it was written, in parentheses unless it can take a `.name`."""
        return self._context.code(node).atom

    def spell(self, name: str) -> str:
        """A name such as "torch.where" under the file's own alias, imported if need be."""
        return self._context.spell(name)

    def is_pure(self, node: ast.expr) -> bool:
        """Whether evaluating it changes nothing, so that it may be dropped or repeated."""
        from dynlint.rewrite.proof.risks import is_pure

        return is_pure(self._context, node)

    def replace(self, node: ast.expr, text: str) -> None:
        """Puts an expression in the place of another of the same function."""
        from dynlint.rewrite.kit.code import parsed

        self._edits.append(self._context.replace(node, parsed(text)))

    def assume(self, condition: str) -> None:
        self._context.assume(condition)

    def changes(self, consequence: str) -> None:
        self._context.changes(consequence)

    def doubt(self, condition: str) -> None:
        self._context.doubt(condition)


Rewrite = Callable[[Draft], str | None]


def build(rewrite: Rewrite, context: Context) -> Fix:
    from dynlint.rewrite.kit.refusal import refuse

    draft = Draft(context)
    message = rewrite(draft)
    return context.fix(message, *draft._edits) if message and draft._edits else refuse()


def without_partial_cures(findings: list[Finding], events: list[Event]) -> list[Finding]:
    """Makes a suggestion of each rewrite whose statement would still break the graph."""
    if not any(finding.fix for finding in findings):
        return findings
    from dynlint.rewrite.partial_cures import as_suggestions

    return as_suggestions(findings, events)
