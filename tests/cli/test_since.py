"""--since and --since-torch, in real repositories."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from dynlint.judge.unit import Analyser
from dynlint.source import disk
from dynlint.source.discover import walk
from dynlint.source.revision import fork_point
from tests.cli.projects import CALLER, CLEAN, HELPER, MODEL, write

JSON = "--output-format json --target-torch 2.13"
SINCE = f"--since HEAD {JSON}"
SMOOTH = "def gate(x):\n    return x.T\n"
COMPILES = "\ntorch.compile(Net(), fullgraph=True)(torch.ones(3, 3))\n"
SCALAR = MODEL.replace("if x.sum() > 0:", "n = x.max().item()\n        if self.training:")


def git(*arguments, cwd="."):
    author = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
    done = subprocess.run(["git", *author, *arguments], cwd=cwd, check=True, capture_output=True)
    return done.stdout.decode()


def change(files):
    """None deletes a file."""
    for name, text in files.items():
        Path(name).unlink() if text is None else write(name, text)


def commit(files, cwd="."):
    change(files)
    git("add", "-A", cwd=cwd)
    git("commit", "-qm", "change", "--allow-empty", cwd=cwd)


@pytest.fixture(autouse=True)
def repository(checkout, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init", "-q", "-b", "main")


@pytest.mark.parametrize("flags", ["", "--no-cache", "--jobs 2"])
@pytest.mark.parametrize(
    ("before", "after", "new", "cured"),
    [
        ({"a.py": MODEL}, {"b.py": MODEL}, ["b.py:6 DYN101"], 0),
        ({"a.py": MODEL}, {"a.py": None, "new/b.py": MODEL.replace("x", "hidden")}, [], 0),
        ({"a.py": MODEL}, {"a.py": CLEAN}, [], 1),
        ({"net.py": CALLER, "ops.py": SMOOTH}, {"ops.py": HELPER}, ["ops.py:2 DYN101"], 0),
        ({"net.py": CALLER, "ops.py": HELPER}, {"net.py": None}, [], 1),
    ],
)
def test_only_new_findings_are_reported(cli, flags, before, after, new, cured):
    commit(before)
    change(after)
    index = Path(".git/index").read_bytes()
    result = cli(f"{SINCE} {flags}")
    assert (result.places(), result.status) == (new, len(new))
    assert f", {cured} cured and " in result.err
    assert Path(".git/index").read_bytes() == index


def test_a_change_of_settings_counts_like_any_other(cli):
    commit({"a.py": MODEL, "b.py": MODEL, "dynlint.toml": 'exclude = ["a.py"]'})
    change({"dynlint.toml": 'exclude = ["a.py", "b.py"]'})
    assert "0 new findings, 0 cured" in cli(SINCE).err
    change({"dynlint.toml": None})
    assert cli(SINCE).places() == ["a.py:6 DYN101"]


def test_earlier_settings_that_are_wrong_give_way_to_today_s(cli):
    commit({"a.py": MODEL, "dynlint.toml": "exclud = []"})
    change({"dynlint.toml": ""})
    result = cli(SINCE)
    assert result.status == 0 and "today's settings stand in" in result.err


def test_what_the_flags_name_need_not_have_been_there(cli):
    commit({"net.py": CALLER})
    change({"site/ops.py": HELPER, "ci/strict.toml": "", "more.py": "def go(x):\n    return x\n"})
    result = cli(f"{SINCE} --search-path site --config ci/strict.toml --entry-point more.go")
    assert (result.status, result.places()) == (0, []) and "1 unchanged" in result.err


def test_a_warning_that_becomes_an_error_is_new(cli):
    sized = MODEL.replace("if x.sum() > 0:", "if int(x.shape[0] / 2):")
    commit({"a.py": sized})
    assert cli(JSON).status == 0 and cli(JSON).places()
    change({"dynlint.toml": "dynamic = true"})
    assert cli(SINCE).status == 1


def test_accepted_findings_are_neither_new_nor_cured_but_a_copy_is_new(cli):
    commit({"a.py": MODEL, "b.py": MODEL.replace("> 0", "> 1")})
    cli("--write-baseline a.py")
    change({"b.py": MODEL.replace("> 0:", "> 1:  # dynlint: ignore"), "c.py": MODEL})
    result = cli(SINCE)
    assert result.places() == ["c.py:6 DYN101"] and "0 cured" in result.err


def test_a_file_that_no_longer_parses_cures_nothing(cli):
    commit({"a.py": MODEL})
    change({"a.py": f"{MODEL}def ("})
    result = cli(SINCE)
    assert result.status == 1 and "1 new finding, 0 cured" in result.err


def test_a_file_that_moved_into_the_given_folder_is_not_new(cli):
    commit({"old/a.py": MODEL, "old/b.py": MODEL.replace("> 0", "> 1")})
    change({"old/a.py": None, "old/b.py": None, "models/a.py": MODEL})
    assert "0 new findings, 0 cured and 1 unchanged" in cli(f"{SINCE} models").err


def test_verdicts_that_changed_are_listed_and_only_those_fail(cli):
    commit({"old.py": MODEL + COMPILES, "train.py": CLEAN + COMPILES})
    assert cli("--since main --readiness").status == 0
    change({"train.py": MODEL + COMPILES})
    result = cli("--since main")
    assert "1 verdict changed.\n  ready -> blocked  train.py:10  Net\n" in result.out
    assert cli("--since main --readiness").status == 1
    page = cli("--since main --output-format markdown").out
    assert page.startswith("## dynlint\n\n**Since main (") and "| ready | blocked |" in page


def test_the_other_branch_s_later_commits_do_not_count_until_they_are_merged(cli):
    commit({"a.py": MODEL})
    git("checkout", "-qb", "work")
    commit({"notes.txt": "more"})
    git("checkout", "-q", "main")
    commit({"a.py": CLEAN, "theirs.py": SCALAR})
    git("checkout", "-q", "work")
    assert "0 new findings, 0 cured and 1 unchanged" in cli(f"--since main {JSON}").err
    git("merge", "--no-commit", "--no-ff", "main")
    assert "0 new findings, 0 cured and 1 unchanged" in cli(f"--since main {JSON}").err


def test_a_submodule_is_compared_with_the_commit_that_it_was_at(cli):
    git("init", "-q", "lib")
    commit({"lib/a.py": CLEAN}, cwd="lib")
    commit({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\n'})
    commit({"lib/a.py": MODEL}, cwd="lib")
    assert cli(SINCE).places() == ["a.py:6 DYN101"]


def test_a_shallow_clone_is_told_how_to_deepen_it(cli, checkout, monkeypatch):
    commit({"a.py": CLEAN})
    commit({"a.py": MODEL})
    git("clone", "-q", "--depth", "1", checkout.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    result = cli("--since HEAD~1")
    assert result.status == 2 and "git fetch --unshallow" in result.err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--since nowhere", "--since nowhere: git knows no such commit"),
        ("--since=--all", "no such commit"),
        ("--since ''", "no such commit"),
        ("--since HEAD..HEAD", "no such commit"),
        ("--since HEAD --fix", "--since cannot be used with --fix"),
        ("--since HEAD -", "standard input"),
        ("--since-torch 1.9", "--since-torch: '1.9' admits no release"),
    ],
)
def test_a_bad_request_is_named(cli, flags, words):
    commit({"a.py": MODEL})
    result = cli(flags)
    assert result.status == 2 and words in result.err


def test_another_release_is_compared_without_git(cli):
    shutil.rmtree(".git")
    change({"a.py": MODEL, "b.py": SCALAR.replace("x.relu().T", "x * n")})
    result = cli("--since-torch 2.13 --target-torch 2.8 --mode fullgraph --output-format json")
    assert [each.split(":")[0] for each in result.places()] == ["b.py"]
    result = cli(f"--since-torch 2.8 {JSON} --mode fullgraph")
    assert result.status == 0 and "Since torch 2.8: 0 new findings, 1 cured" in result.err


def test_only_what_differs_is_analysed_twice_and_nothing_a_second_time(cli, monkeypatch):
    commit({"a.py": MODEL, "net.py": CALLER, "ops.py": SMOOTH})
    change({"ops.py": HELPER})
    real, seen = Analyser.analyse, []

    def spy(self, path, *rest):
        seen.append(Path(path).stem)
        return real(self, path, *rest)

    monkeypatch.setattr(Analyser, "analyse", spy)
    first = cli(SINCE)
    assert sorted(seen) == ["a", "net", "net", "ops", "ops"]
    assert cli(SINCE) == first and cli(JSON).status == 1 and len(seen) == 5


@pytest.mark.parametrize("seed", range(8))
def test_the_overlay_shows_just_the_files_of_the_commit(seed, checkout):
    rng = random.Random(seed)
    names = ["a.py", "é b.py", "d/a.py", "d/e/f.py", "g", "g/h.py", "conf/c.yaml"]

    def fill():
        for each in checkout.iterdir():
            if each.name != ".git":
                shutil.rmtree(each) if each.is_dir() else each.unlink()
        chosen = set(rng.sample(names, 4))
        change(
            {n: rng.choice(["", "1", "2"]) for n in chosen if n != "g" or "g/h.py" not in chosen}
        )

    def seen():
        paths = [str(checkout / name) for name in (*names, "d", "d/e", "conf")]
        kinds = [(disk.kind(p), disk.is_file(p) and disk.read(p, 9)) for p in paths]
        return kinds, walk(str(checkout))

    fill()
    commit({})
    then = seen()
    fill()
    git("add", *rng.choice([["-A"], ["-u"], ["-N", "."]]))
    with disk.overlaid(fork_point("HEAD", str(checkout)).files):
        assert seen() == then
