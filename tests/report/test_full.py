import re

from dynlint.core.findings import Step
from dynlint.core.fixes import Edit, Fix
from dynlint.report.render import render
from tests.releases import NEWEST
from tests.report.samples import BRANCH, IN_NOTEBOOK, NOTEBOOK, SHAPE, at, finding, report


def body(item, source):
    """The message below its headline and place."""
    return render("full", report(item, source=source)).splitlines()[2:-1]


def test_a_message_says_what_why_and_what_now():
    expected = f"""\
DYN101 tensor-branch: this condition reads a tensor's value, which splits the graph
 --> models/ops.py:6:8
  |
6 |     if mask.any():
  |        ^^^^^^^^^^
  = `mask` is a tensor: it comes from `scores > 0` (models/ops.py:5)
  = compiled through Decoder.forward (models/decoder.py:88) -> drop_padding
  = also reached from Encoder.forward
  = breaks on torch 2.4 to {NEWEST}
help: drop the test
  |
6 -     if mask.any():
7 -         scores = scores.masked_fill(mask, 0.0)
6 +     scores = scores.masked_fill(mask, 0.0)
  = unsafe fix, applied by --fix --unsafe-fixes: `scores` is now copied even when the mask is empty

DYN501 float-shape-math (warning): this size goes through a float
 --> models/ops.py:8:24
  |
8 |     return scores.view(int(h * w / 4), 4)
  |                        ^^^^^^^^^^^^^^
  = fails or recompiles with varying sizes on torch 2.4 to 2.11, but not on 2.12 to {NEWEST}
help: use integer arithmetic
  |
8 -     return scores.view(int(h * w / 4), 4)
8 +     return scores.view(h * w // 4, 4)
  = safe fix, applied by --fix

"""
    assert render("full", report(BRANCH, SHAPE)) == expected


def test_colour_adds_only_colour():
    for output_format in ("full", "concise"):
        coloured = render(output_format, report(BRANCH, SHAPE, colour=True))
        assert "\x1b[1;31mDYN101" in coloured
        assert "\x1b[1;33mDYN501" in coloured
        plain = re.sub(r"\x1b\[[\d;]+m", "", coloured)
        assert plain == render(output_format, report(BRANCH, SHAPE))


def test_an_added_import_is_shown_apart_and_moves_later_rows():
    edits = (*SHAPE.fix.edits, Edit(at(2, 1, 2, 1), "import math\n"))
    output = render("full", report(SHAPE._replace(fix=Fix("suggestion", "try this", edits))))
    assert output.splitlines()[6:-1] == [
        "help: try this",
        "  |",
        "1 | import torch",
        "2 + import math",
        "  :",
        "8 -     return scores.view(int(h * w / 4), 4)",
        "9 +     return scores.view(h * w // 4, 4)",
        "  = a suggestion, to apply by hand",
    ]


def test_a_notebook_is_shown_by_cell():
    edits = (Edit(at(2, 1, 2, 1, NOTEBOOK, 1), "import math\n"), *IN_NOTEBOOK.fix.edits)
    item = IN_NOTEBOOK._replace(fix=Fix("safe", "drop it", edits))
    assert render("full", report(item)).splitlines()[1:-2] == [
        " --> demo.ipynb:cell 2:2:1",
        "  |",
        "2 | print(x)",
        "  | ^^^^^^^^",
        "help: drop it",
        "  | cell 1",
        "1 | import torch",
        "2 + import math",
        "  : cell 2",
        "2 - print(x)",
        "2 + pass",
    ]


def test_carets_allow_for_tabs_wide_characters_and_escapes():
    assert body(finding(at(1, 17, 1, 21)), '\tf("模型e\u0301\x1b") and g(模)\n') == [
        "  |",
        '1 |     f("模型e\u0301\\x1b") and g(模)',
        "  |                        ^^^^^",
    ]


def test_a_long_span_shows_its_start_and_end():
    source = "\n" * 6 + "if any([\n" + "    a,\n" * 6 + "]):\n"
    assert body(finding(at(7, 4, 14, 3)), source) == [
        "   |",
        " 7 | if any([",
        "   |    ^^^^^",
        " 8 |     a,",
        "   |     ^^",
        " 9 |     a,",
        "   |     ^^",
        "   :",
        "14 | ]):",
        "   | ^^",
    ]


def test_a_very_long_line_is_cut_to_the_finding_and_to_the_fix():
    place = at(1, 30_001, 1, 30_007)
    item = finding(place, fix=Fix("safe", "keep it", (Edit(place, "tensor"),)))
    lines = body(item, "0, " * 10_000 + "int(x)" + ", 1" * 10_000)
    assert max(map(len, lines)) < 160
    assert re.fullmatch(r"1 \| \.\.\..*int\(x\).*\.\.\.", lines[1])
    assert lines[2].index("^^^^^^") == lines[1].index("int(x)")
    assert lines[6] == lines[5].replace("int(x)", "tensor").replace("-", "+")


def test_a_file_that_is_gone_or_shorter_still_gets_its_message():
    assert "6 |" not in render("full", report(BRANCH, source="x\n"))
    assert BRANCH.message in render("full", report(BRANCH, overrides={}))


def test_a_refusal_of_a_whole_file_shows_no_line():
    assert body(finding(at(1, 1, 1, 1), effect="unchecked"), "anything\n") == []


def test_long_chains_and_many_roots_are_cut_short():
    trace = tuple(Step(f"f{i}", at(i + 1, 1, 1, 1, "/project/a.py")) for i in range(10))
    item = finding(at(9, 1, 9, 1), trace=trace, roots=("A", "B", "C", "D", "E", "pkg.f0"))
    assert body(item, "") == [
        "  = compiled through f0 (a.py:1) -> f1 (a.py:2) -> f2 (a.py:3) -> 4 more calls"
        " -> f7 (a.py:8) -> f8 (a.py:9) -> f9",
        "  = also reached from A, B, C and 2 more",
    ]
