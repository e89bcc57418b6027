"""What gradients.toml says of an operator or a layer."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.tables import table

Operand = str
"""The position of an argument, or "weights". What is saved may also be "result" or "own"."""


class Derivative(NamedTuple):
    saves: dict[Operand, tuple[Operand, ...]]
    """What is kept for the gradient of each operand that has one."""
    lacks: frozenset[Operand]
    is_view: bool


@cache
def _facts() -> dict[str, list[str]]:
    found = defaultdict(list)
    for owners in table("gradients")["releases"].values():
        for key, members in owners.items():
            fact, _, owner = key.partition(".")
            for member in members.split():
                found[f"{owner}.{member}"].append(fact)
    return found


@cache
def derivative_of(name: str) -> Derivative | None:
    """None if no gradient was seen to flow through it. An in-place form follows the plain one."""
    facts = [each.split("-") for each in _facts().get(public_name(name).removesuffix("_"), ())]
    flows = [fact[1] for fact in facts if fact[0] == "flows"]
    saves = {who: tuple(f[2] for f in facts if f[:2] == ["saves", who]) for who in flows}
    lacks = frozenset(fact[2] for fact in facts if fact[0] == "no")
    return Derivative(saves, lacks, ["view"] in facts) if flows else None
