import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from dynlint.core.errors import UsageError
from dynlint.project.keys import OUTPUT_FORMATS
from dynlint.report.render import render
from tests.releases import NEWEST
from tests.report.samples import BRANCH, IN_NOTEBOOK, OPS, SHAPE, at, finding, report


def span(row, column, end_column):
    return {
        "location": {"row": row, "column": column},
        "end_location": {"row": row, "column": end_column},
        "cell": None,
    }


def test_concise_has_a_line_for_each_finding():
    outside = finding(at(1, 1, 1, 2, "/project-two/a.py"))
    assert render("concise", report(SHAPE, IN_NOTEBOOK, outside)).splitlines() == [
        "models/ops.py:8:24: DYN501 float-shape-math (warning): this size goes through a float",
        "demo.ipynb:cell 2:2:1: DYN201 print-call: it splits the graph",
        "/project-two/a.py:1:1: DYN101 tensor-branch: it splits the graph",
    ]


def test_json_has_exactly_the_documented_fields():
    item = BRANCH._replace(releases=((2, 9), (2, 10)), fix=SHAPE.fix, trace=BRANCH.trace[1:])
    assert json.loads(render("json", report(item))) == [
        {
            "code": "DYN101",
            "name": "tensor-branch",
            "effect": "break",
            "severity": "error",
            "message": BRANCH.message,
            "filename": OPS,
            **span(6, 8, 18),
            "torch": ["2.9", "2.10"],
            "suggestion": BRANCH.suggestion,
            "fix": {
                "grade": "safe",
                "message": "use integer arithmetic",
                "condition": None,
                "edits": [{"content": "h * w // 4", **span(8, 24, 38)}],
            },
            "trace": [{"function": "drop_padding", "filename": OPS, **span(6, 8, 18)}],
            "evidence": [{"message": BRANCH.evidence[0].text, "filename": OPS, **span(5, 12, 22)}],
            "roots": ["Decoder.forward", "Encoder.forward"],
            "reached_by_site": False,
            "sites": [],
            "steps": [],
        }
    ]


def test_json_gives_the_cell_and_an_unsafe_fixes_condition():
    in_cell, branch = json.loads(render("json", report(IN_NOTEBOOK, BRANCH)))
    assert in_cell["cell"] == in_cell["fix"]["edits"][0]["cell"] == 2
    assert branch["fix"]["condition"] == BRANCH.fix.condition


def test_github_gives_columns_only_within_a_line_and_no_line_in_a_notebook():
    items = SHAPE, finding(at(6, 8, 7, 3)), IN_NOTEBOOK._replace(fix=None)
    assert render("github", report(*items)).splitlines() == [
        "::warning title=DYN501 float-shape-math,file=models/ops.py,line=8,endLine=8,col=24,"
        "endColumn=38::this size goes through a float"
        "%0Afails or recompiles with varying sizes on torch 2.4 to 2.11,"
        f" but not on 2.12 to {NEWEST}%0Ahelp: use integer arithmetic"
        "%0Asafe fix, applied by --fix",
        "::error title=DYN101 tensor-branch,file=models/ops.py,line=6,endLine=7"
        "::it splits the graph",
        "::error title=DYN201 print-call,file=demo.ipynb::cell 2, line 2: it splits the graph",
    ]


@pytest.mark.parametrize("variable", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
@pytest.mark.parametrize("output_format", ["github", "sarif", "gitlab", "junit", "markdown"])
def test_ci_formats_name_files_from_the_checkout(monkeypatch, variable, output_format):
    below = report(SHAPE, cwd="/project/models")
    monkeypatch.setenv(variable, "/elsewhere")
    assert "models/ops.py" not in render(output_format, below)
    monkeypatch.setenv(variable, "/project")
    assert render(output_format, below) == render(output_format, report(SHAPE))


def test_gitlab_fingerprints_are_unique_and_survive_moves():
    def issues(*items, **fields):
        return json.loads(render("gitlab", report(*items, **fields)))

    first, twin = issues(BRANCH, BRANCH._replace(location=at(7, 1, 7, 2)))
    moved = BRANCH._replace(location=at(60, 1, 60, 9, "/other/models/ops.py"))
    assert first["fingerprint"] != twin["fingerprint"]
    assert first == {
        "check_name": "tensor-branch",
        "description": f"DYN101 tensor-branch: {BRANCH.message}",
        "severity": "major",
        "fingerprint": issues(moved, cwd="/other")[0]["fingerprint"],
        "location": {"path": "models/ops.py", "lines": {"begin": 6, "end": 6}},
    }


def test_junit_fails_errors_and_skips_warnings():
    root = ElementTree.fromstring(render("junit", report(BRANCH, SHAPE, IN_NOTEBOOK)))
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["3", "2", "1"]
    assert [(case.get("name"), case[0].tag) for case in root.iter("testcase")] == [
        ("DYN101 tensor-branch at models/ops.py:6:8", "failure"),
        ("DYN501 float-shape-math at models/ops.py:8:24", "skipped"),
        ("DYN201 print-call at demo.ipynb:cell 2:2:1", "failure"),
    ]
    assert [suite.get("name") for suite in root] == ["models/ops.py", "demo.ipynb"]


def test_a_clean_run_is_empty_or_a_valid_document():
    outputs = {name: render(name, report()) for name in OUTPUT_FORMATS}
    assert outputs["full"] == outputs["concise"] == outputs["github"] == ""
    assert outputs["json"] == outputs["gitlab"] == "[]\n"
    assert [len(case) for case in ElementTree.fromstring(outputs["junit"]).iter("testcase")] == [0]
    assert "no findings" in outputs["markdown"]


def test_markdown_has_the_totals_a_table_and_the_findings():
    item = finding(at(5, 12, 5, 22), message="`scores > 0` is a *tensor*")
    expected = f"""\
## dynlint

- Checked 2 files: found 1 error.
- Target: torch 2.4 to {NEWEST} (pyproject.toml).

| Count | Code | Rule | Errors | Warnings | Files | Safe fixes | Unsafe fixes |
| --: | --- | --- | --: | --: | --: | --: | --: |
| 1 | DYN101 | tensor-branch | 1 | 0 | 1 | 0 | 0 |

<details><summary><code>models/ops.py:5:12</code> <b>DYN101 tensor-branch</b>: \
<code>scores &#62; 0</code> is a &#42;tensor&#42;</summary>
<pre>
 --&gt; models/ops.py:5:12
  |
5 |     mask = scores &gt; 0
  |            ^^^^^^^^^^
</pre>
</details>
"""
    assert render("markdown", report(item, colour=True)) == expected


def test_markdown_fits_in_a_job_summary_and_keeps_errors_first():
    output = render("markdown", report(*[SHAPE._replace(message="long " * 2000)] * 200, BRANCH))
    assert len(output.encode()) < 2**20
    assert "Decoder.forward" in output
    assert output.endswith(f"{201 - output.count('<details>')} more findings did not fit.\n")


def test_an_unknown_format_is_a_usage_error():
    with pytest.raises(UsageError, match=r"'model'.*concise"):
        render("model", report())


def test_a_format_is_imported_only_when_it_is_used():
    script = (
        "import sys; from dynlint.report.render import Report, render;"
        "render('concise', Report()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in OUTPUT_FORMATS if f"dynlint.report.formats.{name}" in loaded] == [
        "concise"
    ]
