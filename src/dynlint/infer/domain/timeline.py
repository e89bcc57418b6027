"""The order in which one trace of a compile call met its events, and in which modules."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from dynlint.infer.domain.values import Instance


@dataclass(slots=True, eq=False)
class Timeline:
    """One call of a module, or with no `module`, the whole trace."""

    module: Instance | None = None
    call: ast.AST | None = None
    """None if it is the module that was compiled."""
    entries: list[Timeline | Hashable] = field(default_factory=list)
    """The calls of other modules, and the `identity` of each event."""

    def events_in_order(self) -> Iterator[Hashable]:
        for entry in self.entries:
            yield from entry.events_in_order() if type(entry) is Timeline else [entry]
