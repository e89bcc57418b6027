import shutil
from pathlib import Path

import pytest

from tests.cli.projects import CALLER, CLEAN, HELPER, MODEL, write

JSON = "--output-format json"
BASELINE = Path("dynlint-baseline.jsonl")


def accepted_files():
    return [line.split('"')[1] for line in BASELINE.read_text().splitlines()[1:]]


def test_a_baseline_survives_reformatting_and_another_checkout(cli, checkout, monkeypatch):
    write("nets/model.py", MODEL)
    write("nets/old.py", "print 1")
    assert cli("--write-baseline").status == 0
    write("nets/model.py", "\n\n" + MODEL.replace("x.sum() > 0", "(\n x.sum( )>0\n)"))
    monkeypatch.chdir(shutil.copytree(checkout, checkout.with_name("copy")) / "nets")
    assert cli().status == 0
    assert cli(f"--no-baseline {JSON}").places() == ["model.py:9 DYN101", "old.py:1 DYN001"]


def test_writing_from_some_files_or_rules_keeps_the_other_entries(cli):
    for name in "abc":
        write(f"{name}.py", MODEL)
    cli("--write-baseline a.py b.py")
    write("a.py", CLEAN)
    write("b.py", "a syntax error")
    cli("--write-baseline c.py")
    assert accepted_files() == ["a.py", "b.py", "c.py"]
    cli("--prune-baseline --select print-call")
    assert accepted_files() == ["a.py", "b.py", "c.py"]
    cli("--prune-baseline")
    assert accepted_files() == ["b.py", "c.py"]


def test_stale_entries_are_listed_and_pruning_accepts_nothing_new(cli):
    write("a.py", MODEL)
    cli("--write-baseline")
    Path("a.py").unlink()
    result = cli()
    assert result.status == 0 and "1 stale entry" in result.out and "a.py DYN101" in result.out
    write("b.py", MODEL.replace("> 0", "> 1"))
    assert cli("--prune-baseline").status == 1
    assert accepted_files() == []


def test_a_helper_reached_from_one_file_keeps_its_entry(cli):
    write("model.py", CALLER)
    write("ops.py", HELPER)
    cli("--write-baseline")
    assert cli("model.py --follow-calls").status == 0
    cli("--write-baseline model.py --follow-calls")
    assert accepted_files() == ["ops.py"]


def test_many_findings_and_no_baseline_suggest_one(cli):
    for number in range(12):
        write(f"m{number}.py", MODEL)
    assert "--write-baseline" in cli().out
    cli("--write-baseline m0.py")
    assert "--write-baseline" not in cli().out


def test_what_the_first_release_stored_is_still_honoured(cli, checkout):
    """These files are a promise: add to them, and never rewrite them."""
    shutil.copytree(Path(__file__).with_name("stored"), checkout, dirs_exist_ok=True)
    Path("model.py.txt").rename("model.py")
    result = cli("--fail-on warning")
    assert result.status == 0
    assert "(2 in the baseline, 5 suppressed)" in result.out and "stale" not in result.out


@pytest.mark.parametrize(
    "flags", ["--prune-baseline", "--write-baseline", "--prune-baseline ops.py"]
)
@pytest.mark.parametrize("broken", ["model.py", "middle.py"])
@pytest.mark.parametrize(
    "damage", [lambda text: f"{text}  = (".encode(), lambda t: t.encode("utf-16")]
)
def test_no_entry_is_lost_while_a_caller_cannot_be_read(cli, monkeypatch, flags, broken, damage):
    monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", 0)
    sources = {
        "__init__.py": "",
        "ops.py": HELPER,
        "middle.py": "from .ops import gate\n",
        "model.py": CALLER.replace("ops", ".middle"),
        "fixed.py": MODEL,
    }
    for name, text in sources.items():
        write(name, text)
    cli("--write-baseline")
    Path(broken).write_bytes(damage(sources[broken]))
    write("fixed.py", CLEAN)
    cli(flags)
    stored = Path("dynlint-baseline.jsonl").read_text()
    assert '"ops.py"' in stored and ('"fixed.py"' in stored) is flags.endswith("ops.py")


def test_a_comment_is_not_removed_while_the_caller_that_needs_it_is_broken(cli):
    commented = HELPER.replace("> 0:", "> 0:  # dynlint: ignore[DYN101]")
    path = write("ops.py", commented)
    write("model.py", CALLER + "def (")
    cli("--extend-select DYN002 --fix --unsafe-fixes")
    assert path.read_text() == commented
