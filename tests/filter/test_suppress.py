import re

import pytest

from dynlint.core.findings import Finding
from dynlint.core.locations import Location, Position
from dynlint.core.rule_info import RuleInfo
from dynlint.filter.suppress import FileSuppressions
from dynlint.fix.edits import apply_edits
from tests.source.notebooks import notebook

PATH = "/project/model.py"
RULES = [RuleInfo("DYN101", "tensor-branch", "", ""), RuleInfo("DYN201", "print-call", "", "")]


def findings(text, path=PATH, cell=0):
    """One for each word `hit` or `miss`, which says whether it should be suppressed."""
    for row, line in enumerate(text.split("\n"), 1):
        for word in re.finditer(r"\b(hit|miss)\b", line):
            span = Position(row, word.start() + 1), Position(row, word.end() + 1)
            location = Location(path, cell, *span)
            yield Finding("DYN101", "tensor-branch", "break", "error", word[0], location)


def unused(text):
    comments = FileSuppressions(PATH, text.encode())
    for finding in findings(text):
        comments.suppresses(finding)
    return list(comments.unused(RULES))


@pytest.mark.parametrize(
    "text",
    [
        "hit  # dynlint: ignore[DYN101]\nmiss",
        "hit  #Dynlint:IGNORE [ print-call, Tensor-Branch ] checked by hand\nmiss",
        "hit  # type: ignore  # dynlint: ignore -- every rule",
        "miss  # dynlint: ignore[DYN201]",
        "miss  # dynlint: ignore(DYN201)\nmiss  # dynlint: ignore DYN201",
        "miss  # dynlint: ignore[]",
        "hit  # noqa: E501, DYN101 why\nmiss  # noqa\nmiss  # noqa: E501\nmiss  # noqa: D1",
        "miss + '# dynlint: ignore'\nmiss + f'''{a}\n# dynlint: ignore\n'''",
        "# dynlint: ignore[DYN1]\n\n# more\nf(hit,\n  hit)\nmiss",
        "f(hit,\n  hit,\n  hit)  # dynlint: ignore\nmiss",
        "f(miss,\n  hit,  # dynlint: ignore\n  miss,\n  # dynlint: ignore\n  hit,\n  miss)",
        "a = hit + \\\n  hit  # dynlint: ignore",
        "if hit:  # dynlint: ignore\n    miss\nelif miss: pass",
        "def f():  # dynlint: ignore\n    if a:\n        hit\n# note\n    hit\ndef g(): miss",
        "# dynlint: ignore\n@a\n@b\nasync def f():\n\thit\nmiss",
        "class A:  # dynlint: ignore\n  def f():\n    '''\nx'''\n    hit\nmiss",
        "def f():  # noqa: DYN101\n    miss",
        "hit\n# dynlint: ignore-file[DYN101] ported code\nhit",
        "miss\n# dynlint: ignore",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_comment_covers_its_line_statement_function_or_file(text, line_end):
    comments = FileSuppressions(PATH, text.replace("\n", line_end).encode())
    expected = [finding.message == "hit" for finding in findings(text)]
    assert [comments.suppresses(finding) for finding in findings(text)] == expected


def test_in_a_notebook_only_a_file_comment_reaches_other_cells():
    path = "/project/model.ipynb"
    cells = ["!echo it's\nhit  # dynlint: ignore", "\nmiss"]
    found = [f for cell, text in enumerate(cells, 2) for f in findings(text, path, cell)]
    assert list(map(FileSuppressions(path, notebook(*cells)).suppresses, found)) == [True, False]
    whole = FileSuppressions(path, notebook(*cells, "# dynlint: ignore-file"))
    assert all(map(whole.suppresses, found))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a  # dynlint: ignore", "suppresses nothing"),
        ("a  # noqa: DYN101", "suppresses nothing"),
        ("hit  # dynlint: ignore[DYN101, DYN201]", "nothing here is reported as DYN201"),
        ("a  # dynlint: ignore[tensor-brunch]", "did you mean 'tensor-branch'"),
        ("a  # dynlint: disable=DYN101", "not a valid suppression"),
    ],
)
def test_an_idle_comment_is_reported(text, message):
    [finding] = unused(text)
    assert message in finding.message


def test_used_comments_and_other_tools_codes_are_not_reported():
    assert unused("hit  # noqa: E501,DYN101\na  # noqa: F401\nb  # dynlint: ignore[DYN002]") == []


def test_removing_an_idle_comment_keeps_its_neighbours():
    text = "é  # dynlint: ignore\n  # dynlint: ignore why\nb  # dynlint: ignore  # type: ignore\n"
    edits = [edit for finding in unused(text) for edit in finding.fix.edits]
    assert apply_edits(PATH, text.encode(), edits).decode() == "é\nb  # type: ignore\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("é = hit + hit  \n", "é = hit + hit  # dynlint: ignore[DYN101]\n"),
        ("hit  # type: ignore", "hit  # type: ignore  # dynlint: ignore[DYN101]"),
        ("hit  # dynlint: ignore[DYN201,] why", "hit  # dynlint: ignore[DYN201, DYN101] why"),
        ("f(hit, '''\n''',\n)\n", "f(hit, '''\n''',\n)  # dynlint: ignore[DYN101]\n"),
        ("if hit \\\n  or a:\n  b", "if hit \\\n  or a:  # dynlint: ignore[DYN101]\n  b"),
    ],
)
def test_an_added_comment_suppresses_its_finding(before, after):
    edits = FileSuppressions(PATH, before.encode()).additions(findings(before))
    assert apply_edits(PATH, before.encode(), edits).decode() == after
    assert all(map(FileSuppressions(PATH, after.encode()).suppresses, findings(after)))
