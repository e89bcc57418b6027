"""The recorded tables agree with real torch, and dynlint's verdicts agree with the tables.

Each test takes a fixed sample of cells. `.ci/slow` runs them all.
"""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.matrix import judging
from tests.conformance.matrix.tables import PROBES, read_table

ROOT = Path(__file__).parents[3]
ONE_IN = {"operations": 16, "forms": 1, "numpy": 16, "numbers": 16}


@pytest.mark.parametrize("name", PROBES)
def test_every_recorded_cell_has_a_probe(name):
    probed = {(probe.subject, probe.operation) for probe in PROBES[name]()}
    assert set().union(*read_table(name).outcomes.values()) <= probed


# A numpy method that takes no argument has no cell.
@pytest.mark.parametrize("name", [name for name in PROBES if name != "numpy"])
def test_every_probed_subject_is_recorded(name):
    table = read_table(name)
    recorded = {subject for cells in table.outcomes.values() for subject, _ in cells}
    assert {probe.subject for probe in PROBES[name]()} == recorded


@pytest.mark.parametrize("name", PROBES)
def test_no_verdict_is_wrong(name):
    wrong, decided = judging.judge(name, "2.13", ONE_IN[name])
    assert not wrong
    assert decided >= judging.DECIDED_FLOORS[name]


@pytest.mark.torch
def test_the_installed_torch_does_what_the_tables_say():
    pytest.importorskip("torch")
    command = [sys.executable, "-m", "tests.conformance.matrix", "--check", "--one-in", "40"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 cells" not in done.stdout
