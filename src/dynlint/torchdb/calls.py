"""Calls that harm by their name (calls.toml) or by an argument (number_arguments.toml)."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from dynlint.torchdb.generated import releases_listing
from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.tables import names, table
from dynlint.torchdb.verdicts import Verdict, parse_releases, parse_verdict

_MAX_POSITION = 16


class Listing(NamedTuple):
    rule: str
    verdict: Verdict


class NumberParameters(NamedTuple):
    positions: frozenset[int]
    keywords: frozenset[str]
    verdict: Verdict


@cache
def _listings() -> dict[str, Listing]:
    found = {}
    for entry in table("calls")["calls"]:
        listing = Listing(entry["rule"], parse_verdict(entry))
        found.update(dict.fromkeys(entry["names"].split(), listing))
    return found


@cache
def listing_of(name: str) -> Listing | None:
    listings = _listings()
    name = name if name in listings else public_name(name)
    if name in listings or "()" in name:
        return listings.get(name)
    whole = name
    while name := name.rpartition(".")[0]:
        if f"{name}.*" in listings:
            return listings[f"{name}.*"]
    return _skipped(whole)


def _skipped(name: str) -> Listing | None:
    """A function that Dynamo won't enter. Other tables know better of the names that they have."""
    releases = releases_listing("skipped", name)
    if not releases or releases_listing("traceable", name) or name in names("skipped-but-ruled"):
        return None
    seen = releases & parse_releases(">=" + table("skipped")["recorded"].split()[0])
    rule = "unsupported-torch-call" if name.startswith("torch.") else "untraceable-call"
    return Listing(rule, Verdict(seen, seen, seen, seen, frozenset()))


@cache
def makers() -> frozenset[str]:
    """Calls whose results have listed methods."""
    return frozenset(name.rpartition("()")[0] for name in _listings() if "()" in name)


def _positions(text: str) -> frozenset[int]:
    found: set[int] = set()
    for part in text.split():
        first, dash, last = part.partition("-")
        found.update(range(int(first), int(last or (_MAX_POSITION if dash else first)) + 1))
    return frozenset(found)


@cache
def number_parameters() -> dict[str, list[NumberParameters]]:
    found: dict[str, list[NumberParameters]] = {}
    for entry in table("number_arguments")["arguments"]:
        parameters = NumberParameters(
            _positions(entry.get("positions", "")),
            frozenset(entry.get("keywords", "").split()),
            parse_verdict({"captured-by": "capture_scalar_outputs", **entry}),
        )
        for name in entry["names"].split():
            found.setdefault(name, []).append(parameters)
    return found
