"""What a rule's own rewrite works with."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from dynlint.core.fixes import Edit, Fix

if TYPE_CHECKING:
    from dynlint.rewrite.kit.site import Site


class Draft:
    """A rewrite of one finding. It is safe until `assume`, `changes` or `doubt` is called."""

    def __init__(self, site: Site) -> None:
        self.event = site.event
        self._site = site
        self._edits: list[Edit] = []

    def text(self, node: ast.expr) -> str:
        """An expression as it was written, in parentheses unless it can take a `.name`."""
        return self._site.code(node).atom

    def spell(self, name: str) -> str:
        """A name such as "torch.where" under the file's own alias, imported if need be."""
        return self._site.spell(name)

    def is_pure(self, node: ast.expr) -> bool:
        """Whether evaluating it changes nothing, so that it may be dropped or repeated."""
        from dynlint.rewrite.proof.risks import is_pure

        return is_pure(self._site, node)

    def replace(self, node: ast.expr, text: str) -> None:
        """Puts an expression in the place of another of the same function."""
        from dynlint.rewrite.kit.code import parsed

        self._edits.append(self._site.replace(node, parsed(text)))

    def assume(self, condition: str) -> None:
        self._site.assume(condition)

    def changes(self, consequence: str) -> None:
        self._site.changes(consequence)

    def doubt(self, condition: str) -> None:
        self._site.doubt(condition)


Rewrite = Callable[[Draft], str | None]


def build(rewrite: Rewrite, site: Site) -> Fix:
    from dynlint.rewrite.kit.refusal import refuse

    draft = Draft(site)
    message = rewrite(draft)
    return site.fix(message, *draft._edits) if message and draft._edits else refuse()
