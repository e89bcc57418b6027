import random

import pytest

from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.core.locations import Location, Position
from dynlint.filter.baseline import compare, dump, load
from dynlint.filter.matching import Identity

HEADER = '{"dynlint-baseline": 1}\n'
LINE = '["nets/a.py", "DYN101", "Net.forward", "x > 0"]\n'


def finding(path="/p/a.py", scope="Net.forward", expression="x > 0", row=1):
    location = Location(path, 0, Position(row, 1), Position(row, 2))
    return Finding("DYN101", "", "break", "error", "", location, scope=scope, expression=expression)


def against(accepted, found, hidden=(), is_judged=lambda entry: True):
    return compare("/p/baseline", list(map(Identity.of, accepted)), found, hidden, is_judged)


@pytest.mark.parametrize(
    "now",
    [
        finding(row=90),
        finding(expression="(x>0)"),
        finding(scope="Renamed.forward"),
        finding(path="/p/moved.py"),
    ],
)
def test_a_finding_that_moved_is_still_accepted(now):
    result = against([finding()], [now])
    assert (result.accepted, result.new, result.stale) == ([now], [], [])


@pytest.mark.parametrize("copy", [finding(row=2), finding(scope="f"), finding(path="/p/b.py")])
def test_a_second_copy_is_new(copy):
    assert against([finding()], [finding(), copy]).new == [copy]


def test_a_copy_cannot_take_the_entry_of_a_file_that_was_not_checked():
    original = finding(path=__file__)
    result = against([original], [finding()], is_judged=lambda entry: False)
    assert (result.new, result.stale) == ([finding()], [])
    assert result.entries(accept_new=False) == [Identity.of(original)]


def test_an_entry_is_stale_when_its_finding_is_gone_but_not_when_the_target_hides_it():
    other = finding(expression="y > 0")
    result = against([finding(), other], [], hidden=[other])
    assert result.stale == [Identity.of(finding())]
    assert result.entries(accept_new=False) == [Identity.of(other)]


def test_what_is_written_accepts_exactly_what_was_found(tmp_path):
    rng = random.Random(0)
    path = tmp_path / "baseline.jsonl"

    def sample():
        names = [str(tmp_path / name) for name in ("a.py", "é\n/b.py", "caf\udce9.py")]
        choices = (names, ["f", "g"], ["x", "y['\"\u2028']"])
        return [finding(*map(rng.choice, choices)) for _ in range(rng.randrange(8))]

    for _ in range(100):
        found = sample()
        entries = against(sample(), found).entries(accept_new=True)
        assert dump(str(path), entries) == dump(str(path), reversed(entries))
        path.write_bytes(dump(str(path), entries))
        assert sorted(load(str(path))) == sorted(map(Identity.of, found))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_is_read_however_it_is_saved(tmp_path, encoding):
    text = f"\n{HEADER}# accepted in May\n\n  {LINE.replace('DYN', 'dyn')}".replace("\n", " \r\n")
    (tmp_path / "b").write_bytes(text.encode(encoding))
    expected = Identity(str(tmp_path / "nets/a.py"), "DYN101", "Net.forward", "x > 0")
    assert load(str(tmp_path / "b")) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}<<<<<<< HEAD\n{LINE}", "b:2: .*merge conflict"),
        (HEADER + LINE[:20], "b:2: not a line of a dynlint baseline"),
        (HEADER + "[" * 100_000, "b:2: not a line"),
        (HEADER.replace("1", "2") + LINE, "version 2.*upgrade"),
        (HEADER.replace("1", '"1"'), "whole number"),
        (LINE, "first line"),
    ],
    ids=["conflict", "cut-short", "deep", "newer", "text", "no-header"],
)
def test_a_damaged_baseline_names_the_cause(tmp_path, text, message):
    (tmp_path / "b").write_text(text)
    with pytest.raises(UsageError, match=message):
        load(str(tmp_path / "b"))
