"""Looks up what a log entry means, in signatures.toml and in the rules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import resources
from typing import Any, Literal, NamedTuple

import tomli

from dynlint.api.rule import LogAdvice
from dynlint.judge.registry import load_rules

Kind = Literal["break", "recompile", "dynamic-shape", "backend", "user-error", "unknown"]


class Evidence(NamedTuple):
    """The parts of an entry that signatures test. signatures.toml explains each."""

    form: str
    break_id: int | None
    message: str
    through: str
    inside: str
    line: str
    callers: str


class Advice(NamedTuple):
    cause: str
    rewrite: str


class Signature(NamedTuple):
    form: str
    ids: frozenset[int]
    message: re.Pattern[str] | None
    others: tuple[tuple[str, re.Pattern[str]], ...]
    """Further conditions: a field of Evidence, and what it must hold."""
    kind: Kind
    by_line: tuple[str, ...]
    by_finding: tuple[str, ...]
    rule: str | None
    advice: Advice
    by_site: tuple[str, ...]
    is_summary: bool
    has_own_words: bool

    def fits(self, evidence: Evidence) -> bool:
        if self.form not in ("", evidence.form):
            return False
        if not all(pattern.search(getattr(evidence, field)) for field, pattern in self.others):
            return False
        if self.message is None:
            return True
        return evidence.break_id in self.ids or bool(self.message.search(evidence.message))


@lru_cache(maxsize=256)
def find_signature(evidence: Evidence) -> Signature | None:
    return next((each for each in signatures() if each.fits(evidence)), None)


def choose_rule(signature: Signature, line: str, found: Sequence[str] = ()) -> str | None:
    """The rule, given the user's line and the rules that linting `found` there."""
    line = re.sub(r"\s+#\s.*", "", line)
    shown = [name for name in signature.by_line if _line_pattern(name).search(line)]
    for name in (*shown, signature.rule, *signature.by_line, *signature.by_finding):
        if name in found:
            return name
    undecided = signature.rule is None and signature.kind not in ("backend", "user-error")
    if undecided and len(set(found)) == 1:
        return found[0]
    return shown[0] if shown else signature.rule


def advice_for(rule: str) -> Advice | None:
    entry = rule_table().get(rule)
    return Advice(entry.cause, entry.rewrite) if entry else None


@cache
def signatures() -> tuple[Signature, ...]:
    table = _load("signatures.toml")
    return tuple(_signature(entry, table["kind"]) for entry in table["signature"])


@cache
def rule_table() -> dict[str, LogAdvice]:
    return {rule.info.name: rule.log_advice for rule in load_rules() if rule.log_advice}


@cache
def _line_pattern(rule: str) -> re.Pattern[str]:
    return re.compile(rule_table()[rule].line)


def _signature(entry: dict[str, Any], kinds: dict[str, Any]) -> Signature:
    kind = entry.get("kind", "break")
    words = {**kinds.get(kind, kinds["break"]), **entry}
    fields = {"also": "message"} | {key: key for key in ("line", "callers", "through", "inside")}
    return Signature(
        form=entry.get("form", ""),
        ids=frozenset(entry.get("ids", ())),
        message=_pattern(entry["message"]) if "message" in entry else None,
        others=tuple(
            (field, _pattern(entry[key], whole=key == "also"))
            for key, field in fields.items()
            if key in entry
        ),
        kind=kind,
        by_line=tuple(entry.get("by_line", ())),
        by_finding=tuple(entry.get("by_finding", ())),
        rule=entry.get("rule"),
        advice=Advice(words["cause"], words["rewrite"]),
        by_site=tuple(entry.get("by_site", ())),
        is_summary=entry.get("summary", False),
        has_own_words="cause" in entry,
    )


def _pattern(source: str | list[str], whole: bool = False) -> re.Pattern[str]:
    """`^` is the start of any chained exception or guard, unless the text is taken `whole`."""
    alternatives = [source] if isinstance(source, str) else source
    return re.compile("|".join(alternatives), re.DOTALL if whole else re.MULTILINE)


def _load(name: str) -> dict[str, Any]:
    return tomli.loads(resources.files("dynlint.triage").joinpath(name).read_text("utf-8"))
