"""Each set of labels, and how dynlint is asked about it. docs/accuracy.md describes the sets."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from evaluation import sources
from evaluation.linting import as_projects, by_file, check_digest, lint, sites_in
from evaluation.scores import Findings, Json, Verdicts

HERE = Path(__file__).resolve().parent
Rows = Iterator[tuple[str, Verdicts | Findings]]


def repositories(clones: Path | None) -> Rows:
    score, answers = Verdicts(), {}
    labels = [each for each in _read(HERE / "repositories.json") if each["passed"] is not None]
    for label in labels:
        name, command, site = label["repo"], label["command"], label["site"]
        root = sources.repository(name, label["commit"], clones)
        if (name, command) not in answers:
            flags = ("--command", command, "--readiness", "--mode", "fullgraph")
            answers[name, command] = by_file(
                sites_in(lint(root, *flags, requires=label["requires"]))
            )
        in_file = answers[name, command][root / site["file"]]
        entries = [each for each in in_file if each["location"]["row"] == site["row"]]
        score.add(f"{name} {site['file']}:{site['row']}, by `{command}`", entries, label["passed"])
        if failure := label["failure"]:
            score.add_failure(entries, failure["file"], failure["row"])
    yield f"Commands of {len({each['repo'] for each in labels})} real repositories", score


def sites(clones: Path | None) -> Rows:
    score, folders = Verdicts(), sorted(HERE.glob("sites/*/"))
    for folder in folders:
        recorded = _read(folder / "recorded.json")
        with tempfile.TemporaryDirectory() as scratch:
            top = Path(shutil.copytree(folder, Path(scratch, "scripts"))).resolve()
            found = by_file(sites_in(lint(top, "--readiness", requires=recorded["requires"])))
            for name, seen in recorded["sites"].items():
                score.add(f"{folder.name}/{name}", found[top / name], seen["passed"])
                if "row" in seen:
                    score.add_failure(found[top / name], seen["file"], seen["row"])
    yield f"Scripts that compile a model of one of {len(folders)} packages", score


def programs(clones: Path | None) -> Rows:
    score = Verdicts()
    for record in sorted(HERE.glob("programs/*/recorded.json")):
        score_batch(record.parent, score)
    yield "Small programs, written to find wrong verdicts", score


def score_batch(batch: Path, score: Verdicts) -> None:
    recorded = _read(batch / "recorded.json")
    texts = {name: (batch / name).read_text(encoding="utf-8") for name in recorded}
    with as_projects(texts, "main.py") as (top, paths):
        found = by_file(sites_in(lint(top, "--readiness")))
        for name, seen in recorded.items():
            score.add(f"{batch.name}/{name}", found[paths[name]], seen["passed"])
            if seen.get("stage") == "dynamo":  # of a later failure, torch names only the call
                score.add_failure(found[paths[name]], "main.py", seen["row"])


def packages(clones: Path | None) -> Rows:
    for folder, use in (("held_out", "never tuned on"), ("tuning", "tuned on")):
        score, records = Findings(), sorted(HERE.glob(f"packages/{folder}/*.json"))
        for labels in map(_read, records):
            root = sources.package(labels["requirement"])
            found = by_file(lint(root, labels["import_name"]))
            for name, file in labels["files"].items():
                check_digest(root / name, (root / name).read_bytes(), file)
                score.add_file(name, file, found[root / name])
        yield f"Breaks in {len(records)} packages, {use}", score


def _read(path: Path) -> Json:
    return json.loads(path.read_text(encoding="utf-8"))
