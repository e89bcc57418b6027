import json

import pytest

from dynlint.core.errors import UsageError
from dynlint.core.readiness import Blocker, Model
from dynlint.core.targets import Target
from dynlint.report.readiness import render_readiness
from dynlint.report.statistics import render_statistics
from dynlint.report.summary import summary
from tests.releases import NEWEST
from tests.report.samples import BRANCH, SHAPE, at, finding, report


def line(row):
    return at(row, 1, row, 2)


MODELS = (
    Model("Head", line(1), ()),
    Model(
        "Decoder",
        line(10),
        (
            Blocker("print-call", line(11)),
            Blocker("tensor-branch", line(13)),
            Blocker("tensor-branch", line(12)),
        ),
    ),
    Model("模型", line(20), (Blocker("hook-handle", line(21)),)),
)


def test_the_summary_accounts_for_every_finding():
    assert summary(report(BRANCH, SHAPE, hidden=3, baselined=1200, suppressed=1, fixed=2)) == (
        "Checked 2 files: found 1 error and 1 warning"
        " (2 fixed, 1,200 in the baseline, 1 suppressed).\n"
        f"Target: torch 2.4 to {NEWEST} (pyproject.toml). It hides 3 findings for other releases.\n"
        "1 fixable with --fix, and 1 more with --fix --unsafe-fixes.\n"
    )


def test_a_clean_run_still_names_its_target():
    assert summary(report(files=1, target=Target())) == (
        f"Checked 1 file: no findings.\nTarget: torch 2.0 to {NEWEST} (nothing declared).\n"
    )
    assert "no new findings (4 in the baseline)" in summary(report(baselined=4))


def test_the_summary_names_the_flags_that_fix():
    assert summary(report(SHAPE)).endswith("\n1 fixable with --fix.\n")
    assert summary(report(BRANCH)).endswith("\n1 fixable with --fix --unsafe-fixes.\n")


def test_many_findings_start_with_the_costliest():
    findings = [
        finding(line(1), cost=-1),
        finding(line(2), cost=2, severity="warning"),
        *(finding(line(row)) for row in range(3, 8)),
        finding(line(8), roots=("A", "B")),
        finding(line(9), cost=1),
        finding(line(10), cost=2),
    ]
    assert summary(report(*findings)).splitlines()[:6] == [
        "Start with the costliest:",
        "  models/ops.py:10:1 DYN101 tensor-branch (in a loop)",
        "  models/ops.py:9:1 DYN101 tensor-branch (in a repeated block)",
        "  models/ops.py:8:1 DYN101 tensor-branch (reached from 2 roots)",
        "  models/ops.py:3:1 DYN101 tensor-branch",
        "  models/ops.py:4:1 DYN101 tensor-branch",
    ]
    assert "costliest" not in summary(report(*findings[1:]))


def test_statistics_count_by_rule():
    counted = report(BRANCH, SHAPE, SHAPE)
    assert render_statistics(counted, "full").splitlines() == [
        "Count  Code    Rule              Errors  Warnings  Files  Safe fixes  Unsafe fixes",
        "    2  DYN501  float-shape-math       0         2      1           2             0",
        "    1  DYN101  tensor-branch          1         0      1           0             1",
    ]
    assert json.loads(render_statistics(counted, "json"))[1] == {
        "count": 1,
        "code": "DYN101",
        "name": "tensor-branch",
        "errors": 1,
        "warnings": 0,
        "files": 1,
        "safe_fixes": 0,
        "unsafe_fixes": 1,
    }
    assert render_statistics(report(), "full") == ""


def test_readiness_says_what_stands_in_the_way():
    assert render_readiness(report(models=MODELS), "full").splitlines() == [
        "Blockers  Model    Defined at        In the way",
        "       1  模型     models/ops.py:20  hook-handle (models/ops.py:21)",
        "       3  Decoder  models/ops.py:10  tensor-branch (models/ops.py:12 and 1 more),"
        " print-call (models/ops.py:11)",
        "       0  Head     models/ops.py:1   nothing known",
        "",
        "Ready for fullgraph=True, as far as is known: 1 of 3 model classes.",
    ]
    items = json.loads(render_readiness(report(models=MODELS), "json"))
    assert [(item["name"], item["ready"], len(item["blockers"])) for item in items] == [
        ("模型", False, 1),
        ("Decoder", False, 3),
        ("Head", True, 0),
    ]
    assert render_readiness(report(), "full") == "No model classes found.\n"


@pytest.mark.parametrize("table", [render_statistics, render_readiness])
def test_a_table_is_never_passed_off_as_another_format(table):
    with pytest.raises(UsageError, match="cannot be written as sarif"):
        table(report(BRANCH), "sarif")
