import json

import pytest

from dynlint.core.errors import UsageError
from dynlint.core.readiness import Blocker, Caveat, Gap, Readiness
from dynlint.core.targets import Target
from dynlint.report.summary import summary
from dynlint.report.tables.readiness import render_readiness
from dynlint.report.tables.statistics import render_statistics
from tests.releases import NEWEST
from tests.report.samples import BRANCH, SHAPE, at, finding, report


def line(row):
    return at(row, 1, row, 2)


LABELS = Caveat("`labels` is given", (Blocker("print-call", line(31)),))
IN_LIBRARY = Blocker("tensor-branch", at(12, 1, 12, 2, "/env/tv/crop.py"), "inside tv's crop")
NOT_INSTALLED = Gap("calls fast, which isn't installed", line(51), "install it")
MODELS = (
    Readiness("Tagger", line(30), (), conditions=(LABELS,)),
    Readiness("Detector", line(40), (IN_LIBRARY,), kind="site"),
    Readiness("Fusion", line(50), (), conditions=(LABELS,), gaps=(NOT_INSTALLED,)),
    Readiness("Head", line(1), ()),
    Readiness(
        "Decoder",
        line(10),
        (
            Blocker("print-call", line(11)),
            Blocker("tensor-branch", line(13)),
            Blocker("tensor-branch", line(12)),
        ),
    ),
    Readiness("模型", line(20), (Blocker("hook-handle", line(21)),)),
)


def test_the_summary_accounts_for_every_finding():
    assert summary(report(BRANCH, SHAPE, hidden=3, baselined=1200, suppressed=1, fixed=2)) == (
        "Checked 2 files: found 1 error and 1 warning"
        " (2 fixed, 1,200 in the baseline, 1 suppressed).\n"
        f"Target: torch 2.4 to {NEWEST} (pyproject.toml)."
        " Other releases or modes would add 3 findings.\n"
        "1 fixable with --fix, and 1 more with --fix --unsafe-fixes.\n"
    )


def test_the_summary_names_the_mode_that_hides_a_finding():
    assert "(pyproject.toml), in fullgraph mode. Other releases" in summary(
        report(mode="fullgraph", hidden=1)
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
        "Start with these, which cost the most:",
        "  models/ops.py:10:1 DYN101 tensor-branch (in a loop)",
        "  models/ops.py:9:1 DYN101 tensor-branch (in a repeated block)",
        "  models/ops.py:8:1 DYN101 tensor-branch (reached from 2 roots)",
        "  models/ops.py:3:1 DYN101 tensor-branch",
        "  models/ops.py:4:1 DYN101 tensor-branch",
    ]
    assert "Start with" not in summary(report(*findings[1:]))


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


def test_readiness_gives_each_verdict_its_reasons():
    assert render_readiness(report(models=MODELS), "full").splitlines() == [
        "blocked      models/ops.py:40  Detector",
        "             tensor-branch  /env/tv/crop.py:12  inside tv's crop",
        "blocked      模型  models/ops.py:20",
        "             hook-handle  models/ops.py:21",
        "blocked      Decoder  models/ops.py:10",
        "             print-call  models/ops.py:11",
        "             tensor-branch  models/ops.py:12",
        "             tensor-branch  models/ops.py:13",
        "conditional  Tagger  models/ops.py:30",
        "             ready unless `labels` is given: print-call  models/ops.py:31",
        "unknown      Fusion  models/ops.py:50",
        "             calls fast, which isn't installed (models/ops.py:51); install it",
        "             blocked if `labels` is given: print-call  models/ops.py:31",
        "ready        Head  models/ops.py:1",
        "",
        "1 compile call: 1 blocked. 5 model classes: 2 blocked, 1 conditional, 1 unknown, 1 ready.",
    ]
    assert render_readiness(report(), "full") == "No compile calls or model classes found.\n"


def test_a_long_list_of_blockers_still_names_every_rule():
    many = [Blocker("print-call", line(row)) for row in range(2, 20)]
    model = Readiness("Net", line(1), (*many, Blocker("tensor-branch", line(30))))
    lines = render_readiness(report(models=[model]), "full").splitlines()
    assert [each.strip() for each in lines[5:7]] == [
        "tensor-branch  models/ops.py:30",
        "and 14 more blockers",
    ]


def test_only_the_verdict_ready_is_ready_in_json():
    items = json.loads(render_readiness(report(models=MODELS), "json"))
    assert [(item["kind"], item["verdict"], item["ready"]) for item in items] == [
        ("site", "blocked", False),
        ("class", "blocked", False),
        ("class", "blocked", False),
        ("class", "conditional", False),
        ("class", "unknown", False),
        ("class", "ready", True),
    ]
    assert items[0]["blockers"][0]["filename"] == "/env/tv/crop.py"
    assert items[3]["conditions"][0]["text"] == "`labels` is given"
    assert (items[4]["gaps"][0]["remedy"], items[4]["gaps"][0]["location"]["row"]) == (
        "install it",
        51,
    )


@pytest.mark.parametrize("table", [render_statistics, render_readiness])
def test_a_table_is_never_passed_off_as_another_format(table):
    with pytest.raises(UsageError, match="cannot be written as sarif"):
        table(report(BRANCH), "sarif")
