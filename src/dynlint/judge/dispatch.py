"""Hands events to the rules that asked for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from dynlint.api.rule import ListedCheck, Problem, Rule
from dynlint.infer.domain.events import Call, Event
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.verdicts import Verdict

Listener = tuple[Rule, Callable[[Any], Problem | None]]


class Dispatcher:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._by_call: dict[str, list[Listener]] = {}
        self._by_kind: dict[type[Event], list[Listener]] = {}
        for rule in rules:
            for kind, check in rule.checks:
                self._by_kind.setdefault(kind, []).append((rule, check))

    def is_watched(self, name: str) -> bool:
        return bool(self._by_call[name] if name in self._by_call else self._call_listeners(name))

    def listeners(self, event: Event) -> list[Listener]:
        if type(event) is Call:
            return self._call_listeners(event.name)
        return self._by_kind.get(type(event), [])

    def _call_listeners(self, name: str) -> list[Listener]:
        if name not in self._by_call:
            found: list[Listener] = list(self._by_kind.get(Call, ()))
            listing = listing_of(name)
            for rule in self._rules:
                found += [(rule, check) for matches, check in rule.call_checks if matches(name)]
                if listing and listing.rule == rule.info.name and rule.listed_check:
                    found.append((rule, partial(_with_verdict, rule.listed_check, listing.verdict)))
            self._by_call[name] = found
        return self._by_call[name]


def _with_verdict(check: ListedCheck, verdict: Verdict, call: Call) -> Problem | None:
    return check(call, verdict)
