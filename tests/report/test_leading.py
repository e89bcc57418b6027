import json
import re

from dynlint.report.render import render
from dynlint.report.summary import summary
from tests.report.samples import ROOT, at, finding, report

SITE = at(41, 1, 41, 9, f"{ROOT}/train.py")
PRINT = {"code": "DYN201", "name": "print-call"}


def on(row, **fields):
    return finding(at(row, 1, row, 2), **fields)


FINDINGS = (
    on(1),
    on(2, sites=(SITE,), cost=-1),
    on(3, sites=(SITE,)),
    on(4, sites=(SITE,), **PRINT),
    on(5, sites=(SITE,)),
    on(6, sites=(SITE,), cost=2, severity="warning"),
    on(7, sites=(SITE,), cost=1),
    on(8, sites=(SITE, SITE), cost=2, **PRINT),
    on(9),
    on(10, severity="warning", **PRINT),
    on(11, code="DYN001", name="unreadable-source", effect="unchecked"),
)


def rows(text):
    return [int(row) for row in re.findall(r"--> models/ops.py:(\d+)", text)]


def test_what_a_site_reaches_leads_by_cost_and_cause_and_the_rest_is_counted():
    text = render("full", report(*FINDINGS, sites=[SITE]))
    assert rows(text) == [8, 7, 3, 5, 4, 2, 6, 11]
    assert re.findall(r"(?m)^\d+ \w+ in compiled code, (.*):", text) == [
        "in a loop or a repeated block",
        "on every step",
        "only with an option on",
        "in a loop or a repeated block",
    ]
    assert "= reached by the compile call at train.py:41 and 1 more" in text
    assert text.endswith(
        "3 findings that no compile call is seen to run into; --show-all shows each:\n"
        "  2  DYN101 tensor-branch\n"
        "  1  DYN201 print-call (warning)\n"
        "Every module is checked as if it were compiled."
        " To check only what your compile calls reach, pass --roots explicit.\n\n"
    )
    assert "9 errors and 2 warnings" in summary(report(*FINDINGS, sites=[SITE]))


def test_nothing_is_folded_on_request_or_without_sites():
    unfolded = render("full", report(*FINDINGS, sites=[SITE], show_all=True))
    assert rows(unfolded)[7:] == [11, 1, 9, 10] and "--show-all" not in unfolded
    assert rows(render("full", report(*FINDINGS))) == list(range(1, 12))


def test_json_keeps_every_finding_and_says_which_sites_reach_it():
    items = json.loads(render("json", report(*FINDINGS, sites=[SITE])))
    assert [item["reached_by_site"] for item in items] == [bool(f.sites) for f in FINDINGS]
    assert items[1]["sites"][0]["filename"] == SITE.path
