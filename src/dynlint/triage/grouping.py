"""Counts repeats: one group for each line of the user's code."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable

from dynlint.triage.sightings import Sighting
from dynlint.triage.signatures import choose_rule

MOST_GROUPS = 2_000
_SIGHTINGS_KEPT = 3
_COMPARED = 48
"""How much of two messages must agree, as summaries and page titles cut them short."""


class Group:
    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        """One for each distinct signature, in the log's order."""
        self.count = 0

    def add(self, sighting: Sighting) -> None:
        self.count += 1
        for index, kept in enumerate(self.sightings):
            if kept.signature is sighting.signature:
                if _detail(sighting) > _detail(kept):
                    self.sightings[index] = sighting
                return
        if len(self.sightings) < _SIGHTINGS_KEPT:
            self.sightings.append(sighting)


def group(sightings: Iterable[Sighting]) -> tuple[list[Group], int]:
    """The groups in the log's order, and how many sightings found no room."""
    groups: dict[Hashable, Group] = {}
    dropped = 0
    for sighting in sightings:
        key = _key(sighting)
        if key not in groups:
            if len(groups) == MOST_GROUPS:
                dropped += 1
                continue
            groups[key] = Group()
        groups[key].add(sighting)
    return _without_echoes(list(groups.values())), dropped


def _key(sighting: Sighting) -> Hashable:
    kind = sighting.signature.kind
    family = kind if kind in ("recompile", "backend") else ""
    if kind == "backend":  # one missing compiler fails every function
        return family, sighting.operator, _gist(sighting)
    if sighting.stack:
        return family, sighting.stack[-1].path, sighting.stack[-1].row
    return family, _gist(sighting), sighting.innermost and sighting.innermost[:2]


def _detail(sighting: Sighting) -> tuple[bool, bool, bool]:
    stack = sighting.stack
    return bool(stack), sighting.exact, bool(stack and stack[-1].code)


def _gist(sighting: Sighting) -> str:
    words = re.sub(r"^(?:\w+(?:Error|Failed): |backend='\w+' raised: )+(?=\S)", "", sighting.said)
    return re.sub(r"\d+", "0", words)[: _COMPARED * 2]


def _is_placed(sighting: Sighting) -> bool:
    return bool(sighting.stack) and sighting.exact


def _without_echoes(groups: list[Group]) -> list[Group]:
    """Drops a vaguer mention of a problem that the log gives in full elsewhere.

    Torch warns as well as logging, pytest sums up, and a break inside a library function is met
    again when Dynamo tries that function on its own.
    """
    known: dict[Hashable, Group] = {}
    dropped: set[Group] = set()
    for each in sorted(groups, key=lambda each: _rank(each.sightings[0]), reverse=True):
        first = each.sightings[0]
        original = None
        if not _is_placed(first):
            original = next((known[mark] for mark in _asked(first) if mark in known), None)
        if original is None:
            for sighting in each.sightings:
                for mark in _offered(sighting):
                    known.setdefault(mark, each)
            continue
        dropped.add(each)
        if first.innermost and not first.stack and first.signature.form != "recompile":
            original.count += each.count
    return [each for each in groups if each not in dropped]


def _rank(sighting: Sighting) -> tuple[int, ...]:
    has_guard = sighting.signature.form == "recompile"
    placed, operator = _is_placed(sighting), bool(sighting.operator)
    length = 0 if sighting.signature.is_summary else len(sighting.said)
    return placed, has_guard, bool(sighting.stack), operator, length


def _offered(sighting: Sighting) -> list[Hashable]:
    kind, gist = sighting.signature.kind, _gist(sighting)
    marks: list[Hashable] = [("kind", kind), ("any",), ("operator", sighting.operator)]
    marks += [("words", gist[:size]) for size in range(8, _COMPARED + 1)]
    if sighting.innermost:
        marks.append(("frame", sighting.innermost[:2]))
    if _is_placed(sighting):
        marks.append(("rule", choose_rule(sighting.signature, sighting.stack[-1].code)))
    return marks


def _asked(sighting: Sighting) -> list[Hashable]:
    signature = sighting.signature
    if not sighting.said or signature.is_summary:
        return [("any",)] if signature.kind == "unknown" else []
    if signature.kind == "recompile":  # the error that ends a run of recompiles
        return [] if signature.form else [("kind", "recompile")]
    if sighting.operator:
        return [("operator", sighting.operator)]
    if "torch.ops." in sighting.said and not sighting.stack:  # one of several in a draft's report
        return []
    marks: list[Hashable] = [("words", _gist(sighting).removesuffix("...")[:_COMPARED])]
    if not sighting.stack:
        marks += [("frame", sighting.innermost[:2])] if sighting.innermost else []
        marks += [("rule", signature.rule)] if signature.rule else []
    return marks
