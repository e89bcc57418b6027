"""The scorer counts rightly, and fetches only what dynlint reads."""

import subprocess

import pytest

from evaluation import sources
from evaluation.__main__ import update_rows
from evaluation.scores import Findings, Verdicts


def test_findings_are_judged_only_on_labelled_statements():
    labels = {"breaks": [[1, 2, "why"], [3, 3, "why"]], "clean": [[4, 4], [5, 5]]}
    found = [{"effect": "break", "location": {"row": row}} for row in (2, 4, 9)]
    score = Findings()
    score.add_file("a.py", labels, [*found, {"effect": "recompile", "location": {"row": 3}}])
    assert score.misses == {"a.py:3": "missed", "a.py:4": "false"}
    assert score.cells() == ["50.0% (1/2)", "50.0% (1/2)"]


def test_the_worst_verdict_counts_and_none_is_unknown(tmp_path):
    path = tmp_path / "net.py"
    path.write_text("y = f(\n    x.item(),\n)\nz = 1\n")
    blocked = {"verdict": "blocked", "blockers": [{"filename": str(path), "location": {"row": 2}}]}
    score = Verdicts()
    score.add("right", [{"verdict": "ready"}, blocked], passed=False)
    score.add("wrong", [{"verdict": "ready"}], passed=False)
    score.add("lost", [], passed=True)
    for row in (1, 4):
        score.add_failure([blocked], "net.py", row)
    assert score.misses == {"wrong": "ready, and it failed", "lost": "unknown, and it passed"}
    assert score.cells() == ["0.0% (0/1)", "100.0% (1/1)", "33.3% (1/3)", "50.0% (1/2)"]


def test_new_figures_replace_only_their_own_rows(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Text\n| Sites | 1% |\n| Sites again | 2% |\n")
    update_rows(page, ["| Sites | 3% |", "| Absent | 4% |"])
    assert page.read_text() == "Text\n| Sites | 3% |\n| Sites again | 2% |\n"


@pytest.mark.parametrize("is_cloned", [True, False])
def test_a_repository_is_fetched_at_its_commit(is_cloned, tmp_path, monkeypatch):
    origin = tmp_path / "clones" / "owner+name"
    origin.mkdir(parents=True)
    git = ["git", "-C", str(origin), "-c", "user.name=t", "-c", "user.email=t@example.org"]
    (origin / "train.py").write_text("x = 1\n")
    (origin / "weights.bin").write_text("0")
    for step in ("init -q", "add .", "commit -qm first"):
        subprocess.run([*git, *step.split()], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    monkeypatch.setattr(sources, "SOURCES", tmp_path / "cache")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")  # so that nothing goes to the network
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{origin.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/owner/name")
    root = sources.repository("owner/name", commit, origin.parent if is_cloned else None)
    assert sorted(each.name for each in root.iterdir()) == [".git", "train.py"]
