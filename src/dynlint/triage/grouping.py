"""Counts repeats: one group for each line of the user's code."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable

from dynlint.triage.occurrences import LoggedEvent
from dynlint.triage.signatures import choose_rule

MOST_GROUPS = 2_000
_OCCURRENCES_KEPT = 3
_COMPARED = 48
"""How much of two messages must agree, as summaries and page titles cut them short."""


class Group:
    def __init__(self) -> None:
        self.occurrences: list[LoggedEvent] = []
        """One for each distinct signature, in the log's order."""
        self.count = 0

    def add(self, event: LoggedEvent) -> None:
        self.count += 1
        for index, kept in enumerate(self.occurrences):
            if kept.signature is event.signature:
                if _detail(event) > _detail(kept):
                    self.occurrences[index] = event
                return
        if len(self.occurrences) < _OCCURRENCES_KEPT:
            self.occurrences.append(event)


def group(occurrences: Iterable[LoggedEvent]) -> tuple[list[Group], int]:
    """The groups in the log's order, and how many occurrences found no room."""
    groups: dict[Hashable, Group] = {}
    dropped = 0
    for event in occurrences:
        key = _key(event)
        if key not in groups:
            if len(groups) == MOST_GROUPS:
                dropped += 1
                continue
            groups[key] = Group()
        groups[key].add(event)
    return _without_echoes(list(groups.values())), dropped


def _key(event: LoggedEvent) -> Hashable:
    kind = event.signature.kind
    family = kind if kind in ("recompile", "backend") else ""
    if kind == "backend":  # one missing compiler fails every function
        return family, event.operator, _gist(event)
    if event.stack:
        return family, event.stack[-1].path, event.stack[-1].row
    return family, _gist(event), event.innermost and event.innermost[:2]


def _detail(event: LoggedEvent) -> tuple[bool, bool, bool]:
    stack = event.stack
    return bool(stack), event.exact, bool(stack and stack[-1].code)


def _gist(event: LoggedEvent) -> str:
    words = re.sub(r"^(?:\w+(?:Error|Failed): |backend='\w+' raised: )+(?=\S)", "", event.said)
    return re.sub(r"\d+", "0", words)[: _COMPARED * 2]


def _is_placed(event: LoggedEvent) -> bool:
    return bool(event.stack) and event.exact


def _without_echoes(groups: list[Group]) -> list[Group]:
    """Drops a vaguer mention of a problem that the log gives in full elsewhere.

    Torch warns as well as logging, pytest sums up, and a break inside a library function is met
    again when Dynamo tries that function on its own.
    """
    known: dict[Hashable, Group] = {}
    dropped: set[Group] = set()
    for each in sorted(groups, key=lambda each: _rank(each.occurrences[0]), reverse=True):
        first = each.occurrences[0]
        original = None
        if not _is_placed(first):
            original = next((known[mark] for mark in _asked(first) if mark in known), None)
        if original is None:
            for event in each.occurrences:
                for mark in _offered(event):
                    known.setdefault(mark, each)
            continue
        dropped.add(each)
        if first.innermost and not first.stack and first.signature.form != "recompile":
            original.count += each.count
    return [each for each in groups if each not in dropped]


def _rank(event: LoggedEvent) -> tuple[int, ...]:
    has_guard = event.signature.form == "recompile"
    placed, operator = _is_placed(event), bool(event.operator)
    length = 0 if event.signature.is_summary else len(event.said)
    return placed, has_guard, bool(event.stack), operator, length


def _offered(event: LoggedEvent) -> list[Hashable]:
    kind, gist = event.signature.kind, _gist(event)
    marks: list[Hashable] = [("kind", kind), ("any",), ("operator", event.operator)]
    marks += [("words", gist[:size]) for size in range(8, _COMPARED + 1)]
    if event.innermost:
        marks.append(("frame", event.innermost[:2]))
    if _is_placed(event):
        marks.append(("rule", choose_rule(event.signature, event.stack[-1].code)))
    return marks


def _asked(event: LoggedEvent) -> list[Hashable]:
    signature = event.signature
    if not event.said or signature.is_summary:
        return [("any",)] if signature.kind == "unknown" else []
    if signature.kind == "recompile":  # the error that ends a run of recompiles
        return [] if signature.form else [("kind", "recompile")]
    if event.operator:
        return [("operator", event.operator)]
    if "torch.ops." in event.said and not event.stack:  # one of several in a draft's report
        return []
    marks: list[Hashable] = [("words", _gist(event).removesuffix("...")[:_COMPARED])]
    if not event.stack:
        marks += [("frame", event.innermost[:2])] if event.innermost else []
        marks += [("rule", signature.rule)] if signature.rule else []
    return marks
