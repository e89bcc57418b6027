"""Lints each `##` section of snippets/*.md as a project of its own.

A `python` block is model.py, `python a/b.py` is that file, and `python forward` is the body of
`Model.forward(self, x)`. All may use `torch`, `nn` and `F`. A `toml` block is dynlint.toml. The
target is torch 2.13 unless that says otherwise.

A line that ends in `# rule-name` must have exactly that finding, and any other line none. After the
name, `[phrase]` must occur in the finding's description, and `[!phrase]` must not. A section with
a line `Known fault: ...` is expected to fail.

Where a lone model.py defines `Model`, `pytest -m torch` also compiles it, with an input of shape
(2, 4): Dynamo must break on just the marked lines. Code that can't run so is called `Net`.
"""

from collections import Counter
from pathlib import Path

import pytest

import dynlint
from tests.infer.markdown import describe, read_snippets

SNIPPETS = read_snippets()
RUNNABLE = [
    snippet
    for snippet in SNIPPETS
    if list(snippet.files) == ["model.py"] and "class Model(" in snippet.files["model.py"]
]


def case(snippet):
    marks = pytest.mark.xfail(bool(snippet.known_fault), reason=snippet.known_fault, strict=True)
    return pytest.param(snippet, id=snippet.title, marks=marks)


def lint(snippet, folder, path=""):
    declares_target = any("target-torch" in text for text in snippet.files.values())
    return dynlint.check(folder / path, target_torch=None if declares_target else "2.13")


def place(finding, folder):
    file = Path(finding.location.path).relative_to(folder).as_posix()
    return file, finding.location.start.row, finding.name


@pytest.mark.parametrize("snippet", [case(snippet) for snippet in SNIPPETS])
def test_just_the_marked_lines_are_reported(snippet, tmp_path):
    snippet.write(tmp_path)
    findings, marks = lint(snippet, tmp_path), snippet.marks()

    def quoted(places):
        return [
            f"{file}:{row} {rule}: {snippet.files[file].splitlines()[row - 1].strip()}"
            for file, row, rule in places.elements()
        ]

    found, marked = Counter(place(f, tmp_path) for f in findings), Counter(m[:3] for m in marks)
    if found != marked:
        pytest.fail(f"false: {quoted(found - marked)}; missed: {quoted(marked - found)}")
    described = {place(finding, tmp_path): describe(finding) for finding in findings}
    for mark in marks:
        for phrase in mark.phrases:
            if phrase.startswith("!"):
                assert phrase[1:] not in described[mark[:3]]
            else:
                assert phrase in described[mark[:3]]


@pytest.mark.parametrize(
    "snippet",
    [each for each in SNIPPETS if sum(name.endswith(".py") for name in each.files) > 1],
    ids=lambda snippet: snippet.title,
)
def test_a_file_alone_gets_the_findings_that_it_gets_in_its_project(snippet, tmp_path):
    snippet.write(tmp_path)
    files = sorted(name for name in snippet.files if name.endswith(".py"))
    alone = [
        finding
        for name in files
        for finding in lint(snippet, tmp_path, name)
        if finding.location.path == str(tmp_path / name)  # a program also reports other files
    ]
    assert alone == lint(snippet, tmp_path)


@pytest.mark.torch
@pytest.mark.parametrize("snippet", RUNNABLE, ids=lambda snippet: snippet.title)
def test_real_dynamo_breaks_on_just_the_marked_lines(snippet, tmp_path):
    torch = pytest.importorskip("torch")
    if not torch.__version__.startswith("2.13."):
        pytest.skip("the marks are for torch 2.13")
    from tests.conformance.observe import observe, run_eagerly

    path = tmp_path / "model.py"
    path.write_text(f"{snippet.files['model.py']}\ndef inputs(): return (torch.randn(2, 4),)\n")
    run_eagerly(path)
    verdict = observe(path, "compile")
    recompiles = [mark for mark in snippet.marks() if "recompile" in mark.phrases]
    breaks = [
        m for m in snippet.marks() if m not in recompiles and "dynamic-shape" not in m.phrases
    ]
    assert verdict["lines"] == sorted({mark.row for mark in breaks}), verdict
    assert not verdict.get("raises")
    if not breaks:
        assert bool(verdict.get("recompiles")) == bool(recompiles), verdict
