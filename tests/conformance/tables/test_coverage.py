"""The tables and their probes stay in step. Needs no torch."""

from __future__ import annotations

import re
from collections import Counter

import pytest

from tests.conformance.tables import claims, probes

RELEASES = re.compile(r"all|none|(?:(?:[<>]=2\.\d+|2\.\d+(?:-2\.\d+)?)(?:, |$))+")
KEYS = {*claims.MODES, "rule", "names", "positions", "keywords", "captured-by"}
VERDICT_TABLES = pytest.mark.parametrize(
    ("entries", "known"),
    [(claims.call_entries, probes.call_probes), (claims.argument_entries, probes.argument_probes)],
    ids=["calls", "arguments"],
)


def test_every_listed_return_has_a_probe_and_the_reverse():
    assert {key for key, _ in claims.return_kinds()} == set(probes.return_probes())


@VERDICT_TABLES
def test_every_listed_name_has_a_probe(entries, known):
    table = dict(entries())
    probed = {claims.key_for(probe.subject, table) for probe in known()}
    assert set(table) - probed == set()


@pytest.mark.parametrize(
    "entries", [claims.call_entries, claims.argument_entries, claims.return_kinds]
)
def test_nothing_is_listed_twice(entries):
    counts = Counter(key for key, _ in entries())
    assert [key for key, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("entries", [claims.call_entries, claims.argument_entries])
def test_verdicts_are_well_formed(entries):
    for key, entry in entries():
        assert "compile" in entry, key
        assert set(entry) <= KEYS, key
        assert all(RELEASES.fullmatch(entry[mode]) for mode in claims.MODES if mode in entry), key


def test_a_call_is_listed_under_the_rule_of_its_probe():
    table = dict(claims.call_entries())
    for probe in probes.call_probes():
        if key := claims.key_for(probe.subject, table):
            assert table[key]["rule"] == probe.rule, probe.subject


@pytest.mark.parametrize(
    ("entry", "mode", "harmed"),
    [
        ({"compile": "<=2.5, 2.8-2.9, >=2.14"}, "dynamic", [4, 5, 8, 9, 14]),
        ({"compile": "2.10"}, "compile", [10]),
        ({"compile": "all"}, "export", [4, 5, 6, 7]),
        ({"compile": "none", "export": ">=2.12"}, "export", [12, 13, 14]),
        ({"compile": "all", "capture": "none"}, "capture", []),
    ],
)
def test_verdicts_follow_their_defaults(entry, mode, harmed):
    assert [minor for minor in range(4, 15) if claims.harms(entry, mode, minor)] == harmed


def test_a_marked_number_is_tried_by_keyword_and_by_position():
    found = {probe.subject: probe.statement for probe in probes.argument_probes()}
    assert found["Tensor.narrow length"].endswith("x.narrow(0, start=1, length=number)")
    assert found["Tensor.narrow 1"].endswith("x.narrow(0, number, length=2)")
