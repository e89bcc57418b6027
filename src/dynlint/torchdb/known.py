"""Which dotted names exist, as far as the tables tell."""

from __future__ import annotations

from functools import cache

from dynlint.torchdb.tables import return_kinds, table


@cache
def _names() -> frozenset[str]:
    calls = [name for entry in table("calls")["calls"] for name in entry["names"].split()]
    listed = [name.split(".") for name in (*return_kinds(), *calls)]
    return frozenset(".".join(parts[: n + 1]) for parts in listed for n in range(len(parts)))


def is_known_name(name: str) -> bool:
    """Whether a table lists it, or something inside it."""
    return name in _names()
