import json

import pytest

from dynlint.confirm.comparison import Result
from dynlint.confirm.render import render_json, render_text
from dynlint.confirm.running import Guard
from dynlint.core.findings import Finding
from dynlint.core.locations import Location, Position
from dynlint.report.model import Report
from dynlint.triage.frames import Frame


@pytest.mark.parametrize(("name", "cell", "shown"), [("a.ipynb", 3, 3), ("a.py", 0, None)])
def test_json_gives_the_cell_that_a_row_counts_from(tmp_path, name, cell, shown):
    where = Location(str(tmp_path / name), cell, Position(4, 1), Position(4, 9))
    finding = Finding("DYN201", "print-call", "break", "error", "prints", where)
    (item,) = json.loads(render_json([Result("unreached", finding, None, False)], str(tmp_path)))
    assert (item["filename"], item["cell"], item["row"]) == (name, shown, 4)


def test_text_leads_with_what_was_missed_and_ends_with_the_real_counts():
    where = Location("/project/net.py", 0, Position(4, 1), Position(4, 9))
    finding = Finding("DYN201", "print-call", "break", "error", "prints", where)
    pin = Guard("Eq(s0, 4)", (), (Frame("/project/net.py", 9, code="len(x)"),), True, True)
    results = [Result("confirmed", finding, None, False), Result("missed", None, None, False, pin)]
    lines = render_text(results, "2.13.0", Report(cwd="/project"), graphs=3).strip().split("\n")
    assert lines[:2] == ["Missed by dynlint:", "  net.py:9: `len(x)` pins s0 to 4"]
    assert lines[-1] == "Dynamo compiled 3 graphs, recompiles included, and broke at 1 line."
