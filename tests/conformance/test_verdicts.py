"""dynlint agrees with what real torch did, and the stored verdicts are whole.

misses/ lists each cell where it doesn't, so that a new miss can't hide behind a new hit. To write
the lists anew, run this file with DYNLINT_UPDATE_SNAPSHOTS=1, and read the diff.
"""

import os
from pathlib import Path

import pytest

from tests.conformance.score import INTEGER_TWINS, columns_of, score, score_with_axes
from tests.conformance.verdicts import (
    CASES,
    EXPORT_DYNAMIC,
    VARYING,
    VERDICTS,
    case_names,
    modes_for,
    read_verdicts,
    without_slow_cells,
    write_verdicts,
)

MISSES = Path(__file__).with_name("misses")

# Every mode on both sides of the change to non-strict export, and the oldest releases; the test
# adds the newest. `python -m tests.conformance.score` judges all columns.
QUICK_COLUMNS = [
    ("2.1", "fullgraph"),
    ("2.3", "fullgraph"),
    ("2.4", "compile"),
    ("2.5", "dynamic"),
    ("2.6", "capture"),
    ("2.7", "export"),
    ("2.8", "compile"),
    ("2.9", "fullgraph"),
    ("2.10", "export"),
    ("2.12", "capture"),
    ("2.13", "compile"),
    ("2.13", "dynamic"),
]


@pytest.fixture(scope="module")
def verdicts():
    return read_verdicts()


def check_misses(result, name):
    listed, found = MISSES / f"{name}.txt", result.describe().splitlines()[:-1]
    if os.environ.get("DYNLINT_UPDATE_SNAPSHOTS"):
        listed.write_text("".join(f"{line}\n" for line in found), encoding="utf-8")
    assert found == listed.read_text(encoding="utf-8").splitlines()


def test_dynlint_agrees_with_recorded_torch(verdicts):
    columns = [*QUICK_COLUMNS, (columns_of(verdicts)[-1][0], "fullgraph")]
    result = score(verdicts, columns)
    assert {(cell.release, cell.mode) for cell in result.cells} == set(columns)
    check_misses(result, "releases")


def test_dynlint_agrees_with_recorded_export_of_dynamic_sizes(verdicts):
    columns = [each for each in columns_of(verdicts) if each[1] == EXPORT_DYNAMIC]
    result = score(without_slow_cells(verdicts), columns)
    assert result.cells
    check_misses(result, "dynamic_export")


def test_dynlint_agrees_with_recorded_export_and_onnx_once_it_knows_the_axes(verdicts):
    chosen = {name: each for name, each in verdicts.items() if name.startswith("varying/")}
    result = score_with_axes(chosen, [("2.13", mode) for mode in VARYING])
    assert {cell.mode for cell in result.cells} == set(VARYING)
    check_misses(result, "stated_axes")


def test_every_case_is_recorded_under_every_release(verdicts):
    releases = {release for release, _ in columns_of(verdicts)}
    expected = {
        (name, release, mode)
        for name in case_names(["*/*.py"])
        for release in releases
        for mode in modes_for(name, release, thorough=True)
    }
    stored = {
        (name, release, mode)
        for name, recorded in verdicts.items()
        for release, modes in recorded.items()
        for mode in modes
    }
    assert stored == expected


def test_recorded_lines_point_at_code(verdicts):
    for name, releases in verdicts.items():
        source = (CASES / name).read_text(encoding="utf-8").splitlines()
        rows = {row for modes in releases.values() for v in modes.values() for row in v["lines"]}
        assert all(row <= len(source) and source[row - 1].strip() for row in rows), name


def test_writing_the_verdicts_back_changes_no_byte(verdicts, tmp_path):
    write_verdicts(verdicts, tmp_path / "verdicts.json")
    assert (tmp_path / "verdicts.json").read_bytes() == VERDICTS.read_bytes()


@pytest.mark.parametrize(("case", "twin"), INTEGER_TWINS.items())
def test_an_integer_twin_takes_the_same_inputs(case, twin):
    inputs = [(CASES / name).read_text().partition("def inputs")[2] for name in (case, twin)]
    assert inputs[0] == inputs[1] != ""
