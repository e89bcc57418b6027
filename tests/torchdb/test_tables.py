"""The tables are well formed, and agree with the rules that read them."""

import ast
from collections import Counter
from pathlib import Path

import pytest

from dynlint.judge.registry import load_rules
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.tables import canonical, table
from dynlint.torchdb.verdicts import parse_releases, parse_verdict

ROOT = Path(__file__).parents[2]
COLUMNS = {"compile", "fullgraph", "dynamic", "capture", "export", "varying", "varying-export"}
KEYS = COLUMNS | {"captured-by", "cured-by", "effect", "deliberate", "foresees-export"}
ENTRIES = {
    **table("capabilities"),
    **{f"calls: {each['names'].split()[0]}": each for each in table("calls")["calls"]},
    **{
        f"number_arguments: {place}": each
        for place, each in enumerate(table("number_arguments")["arguments"])
    },
}
LISTED = Counter(name for entry in table("calls")["calls"] for name in entry["names"].split())


def test_no_verdict_has_a_misspelt_key_or_effect():
    for name, entry in ENTRIES.items():
        assert entry.keys() <= KEYS | {"rule", "names", "positions", "keywords"}, name
        assert parse_verdict(entry).effect in ("break", "recompile", "set-up"), name


def test_every_capability_harms_something_and_is_named_by_a_rule():
    named = {
        node.value
        for path in (*ROOT.glob("src/dynlint/rules/*.py"), ROOT / "src/dynlint/api/questions.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant)
    }
    for name, entry in table("capabilities").items():
        assert any(parse_releases(entry[column]) for column in COLUMNS & entry.keys()), name
    assert sorted(table("capabilities").keys() - named) == []


def test_no_set_of_names_hides_a_class_of_operators():
    assert table("semantics")["names"].keys().isdisjoint(table("operators"))


def test_every_flag_in_a_verdict_is_documented():
    manual = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    for name, entry in ENTRIES.items():
        for flag in [*entry.get("captured-by", "").split(), *entry.get("cured-by", ())]:
            assert f"`{flag.partition('=')[0]}`" in manual, name


def test_every_listed_call_reaches_a_rule():
    listening = {rule.info.name for rule in load_rules() if rule.listed_check}
    assert {entry["rule"] for entry in table("calls")["calls"]} <= listening


def test_a_call_is_listed_once():
    assert [name for name, count in LISTED.items() if count > 1] == []


def test_no_listing_is_hidden_by_an_alias():
    assert [name for name in LISTED if canonical(name) not in LISTED] == []


def test_a_listing_covers_a_name_or_a_package_and_no_look_alike():
    assert listing_of("time.time").rule == "clock-read"
    assert listing_of("scipy.special.erf").rule == "untraceable-numpy"
    assert listing_of("time.timeless") is None
    assert listing_of("scipyish.erf") is None


@pytest.mark.parametrize(
    "section",
    ["entry-points", "guards", "decorators", "annotations", "dtypes", "hooks", "instance-tests"],
)
def test_a_name_has_one_meaning_in_a_section(section):
    names = Counter(name for text in table("semantics")[section].values() for name in text.split())
    assert [name for name, count in names.items() if count > 1] == []
    assert [name for name in names if canonical(name) not in names] == []


def test_an_alias_leads_straight_to_its_canonical_name():
    for alias in table("semantics")["aliases"]:
        assert canonical(canonical(alias)) == canonical(alias) != alias
    assert canonical("torch.nn.modules.rnn.LSTM") == "torch.nn.LSTM"
