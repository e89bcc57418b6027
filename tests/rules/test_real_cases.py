"""The four cases that the project began with, and whole messages as a user sees them.

Set DYNLINT_UPDATE_SNAPSHOTS=1 to rewrite snapshots/, then read the diff.
"""

import os
import shutil
from pathlib import Path

import pytest

import dynlint
from dynlint.cli.main import run
from tests.releases import NEWEST

EXAMPLES = Path(__file__).parent / "examples"
SNAPSHOTS = Path(__file__).parent / "snapshots"
EXPECTED = {
    "calibration": [("hook-handle", "handle.remove()")],
    "separator": [("fraction-arithmetic", "int(self.segment * self.samplerate)")],
    "weights": [("tensor-dict-key", "weights = {y: 5}")],
    "windows": [
        ("float-shape-math", "int(windows.shape[0] / (height * width / size / size))"),
        ("float-shape-math", "int(np.ceil(height / self.size))"),
    ],
}


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)


@pytest.mark.parametrize("case", EXPECTED)
def test_a_real_case_is_reported_at_its_line(case):
    lines = Path(f"{case}.py").read_text().splitlines()
    findings = dynlint.check(f"{case}.py")
    assert {f.name for f in findings} == {name for name, _ in EXPECTED[case]}
    for name, code in EXPECTED[case]:
        assert any(f.name == name and code in lines[f.location.start.row - 1] for f in findings)


@pytest.mark.parametrize("case", EXPECTED)
def test_its_rewritten_twin_is_silent(case):
    assert dynlint.check(f"{case}_rewritten.py") == []


@pytest.mark.parametrize("case", [*EXPECTED, "decoder"])
def test_the_whole_message(case, capsys):
    run([f"{case}.py", "--no-cache"])
    shown = capsys.readouterr().out.replace(f"to {NEWEST}", "to NEWEST")
    snapshot = SNAPSHOTS / f"{case}.txt"
    if os.environ.get("DYNLINT_UPDATE_SNAPSHOTS"):
        snapshot.write_text(shown, encoding="utf-8")
    assert shown == snapshot.read_text(encoding="utf-8")
