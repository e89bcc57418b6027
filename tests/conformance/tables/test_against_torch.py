"""The tables agree with the installed torch, and a wrong table would be noticed."""

from __future__ import annotations

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.conformance.tables import probes

pytestmark = pytest.mark.torch
ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def needs_torch():
    pytest.importorskip("torch")


def python(*arguments: str) -> subprocess.CompletedProcess[str]:
    """Sweeps fork and change torch's global state, so they get a process of their own."""
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def test_tables_agree_with_real_returns_and_with_compile():
    done = python("-m", "tests.conformance.tables", "--mode", "compile", "--listed")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_wrong_return_kind_is_reported():
    from tests.conformance.tables.disagreements import check_returns

    wrong = {("Tensor", "argmax"): "same", ("torch", "sum"): "same", ("torch", "gt"): "promote"}
    calls = {key: probes.return_probes()[key] for key in wrong}
    assert len(list(check_returns(wrong, calls, Counter()))) == len(wrong)


WRONG_VERDICTS = """
from collections import Counter
from tests.conformance.tables import claims, disagreements, probes
table = {"torch.median": {"compile": "all"}, "torch.nonzero": {"compile": "all", "export": "none"}}
chosen = [each for each in probes.call_probes() if each.subject in {*table, "time.time"}]
for line in disagreements.check_verdicts(table, chosen, ["compile", "capture"], Counter()):
    print(str(line).partition(":")[0])
"""


def test_missing_and_false_verdicts_are_reported():
    done = python("-c", WRONG_VERDICTS)
    assert set(done.stdout.splitlines()) == {
        "time.time [compile]",
        "time.time [capture]",
        "torch.median [compile]",
        "torch.median [capture]",
        "torch.nonzero [capture]",
    }, done.stderr
