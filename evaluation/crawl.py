"""Model code that jansel/pytorch-jit-paritybench crawled from GitHub, a file to each project."""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path

from evaluation import sources
from evaluation.linting import as_projects, by_file, check_digest, lint
from evaluation.scores import Findings, Json, Verdicts
from evaluation.sets import HERE, Rows

_CORPUS = ("jansel/pytorch-jit-paritybench", "e0644afa3550bdaf5602c986062e68859fa948b0")
_END_OF_MOCKS = "wraps = functools.wraps\n"
_START_OF_TESTS = "\nimport torch\nfrom torch.nn import MSELoss, ReLU\n"


def crawl(clones: Path | None) -> Rows:
    verdicts, breaks = Verdicts(), Findings()
    projects, texts = _load("compile", clones)
    with as_projects(texts, "project.py") as (top, paths):
        findings, judged = by_file(lint(top)), by_file(lint(top, "--readiness"))
    for name, labels in projects.items():
        breaks.add_file(name, labels, findings[paths[name]])
        # The files of a project were joined, and of two classes with one name the last was run.
        in_order = sorted(judged[paths[name]], key=lambda each: each["location"]["row"])
        last = {each["name"]: [each] for each in in_order}
        for model, seen in labels["models"].items():
            verdicts.add(f"{name}.{model}", last.get(model, []), seen["fullgraph"])
    yield f"Classes of {len(projects)} crawled projects, with no script", verdicts
    yield "Breaks in the crawled projects", breaks


def crawl_export(clones: Path | None) -> Rows:
    score, by_axes = Findings(), defaultdict(list)
    projects, texts = _load("export", clones)
    for name, labels in projects.items():
        for model, seen in labels["models"].items():
            by_axes[",".join(map(str, seen["varies"]))].append((name, model, seen["export"]))
    for axes, models in by_axes.items():
        with as_projects({name: texts[name] for name, *_ in models}, "project.py") as (top, paths):
            found = by_file(lint(top, "--mode", "export", "--dynamic-axes", axes))
        for name, model, outcome in models:
            errors = (each for each in found[paths[name]] if each["severity"] == "error")
            is_reported = any(f"{model}.forward" in each["roots"] for each in errors)
            score.add(f"{name}.{model}", outcome != "ok", is_reported)
    yield "Crawled classes that fail to export with free sizes", score


def _load(kind: str, clones: Path | None) -> tuple[dict[str, Json], dict[str, str]]:
    corpus = sources.repository(*_CORPUS, clones) / "generated"
    rows = (HERE / "crawl" / f"{kind}.jsonl").read_text(encoding="utf-8").splitlines()
    projects = {each["project"]: each for each in map(json.loads, rows)}
    texts = {name: _without_harness(corpus / f"test_{name}.py") for name in projects}
    for name, text in texts.items():
        check_digest(name, text.encode(), projects[name])
    return projects, texts


def _without_harness(path: Path) -> str:
    """The project's own code, on the rows that it has in the crawled file."""
    mocks, end, rest = path.read_text(encoding="utf-8").partition(_END_OF_MOCKS)
    rows = [
        f"import project as {row.split()[0]}"
        if row.endswith(" = _module")
        else row * row.startswith(("import ", "from torch", "xrange", "wraps"))
        for row in mocks.splitlines()
    ]
    return "\n".join([*rows, end + rest.partition(_START_OF_TESTS)[0]])
