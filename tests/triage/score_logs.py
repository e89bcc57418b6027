"""Generate logs from the conformance cases under real torch, and score triage on them.

    python -m tests.triage.score_logs LOGS PYTHON [PYTHON ...] [--show]

Each PYTHON has a torch release. Logs go in LOGS/<release>, where those that exist are reused. Lines
come from the recorded verdicts and rules from labels.toml, so neither depends on triage. A log is
right if each recorded line that it names gets its rule, and no other line gets any. A log that
names no recorded line cannot be scored, and is counted as mute. Exits 1 under 95% with source.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import tomli

from dynlint.triage.problems import Problem, triage
from dynlint.triage.reading import read_lines

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "conformance" / "cases"
VERDICTS = json.loads((CASES.parent / "verdicts.json").read_text("utf-8"))
LABELS = tomli.loads((HERE / "labels.toml").read_text("utf-8"))
MODES = {
    "fullgraph": "fullgraph",
    "graph_breaks": "compile",
    "explain": "compile",
    "export": "export",
}
TARGET = 0.95


class Job(NamedTuple):
    case: str
    form: str
    rows: tuple[int, ...]

    def log(self, folder: Path) -> Path:
        return (folder / self.case).with_suffix(f".{self.form}.log")


def jobs_for(release: str) -> list[Job]:
    jobs = []
    for case, releases in VERDICTS.items():
        if label(case) is None or release not in releases:
            continue
        modes = releases[release]
        for form, mode in MODES.items():
            if modes[mode]["lines"]:
                jobs.append(Job(case, form, tuple(modes[mode]["lines"])))
        if modes["compile"].get("recompiles") and not modes["compile"]["lines"]:
            jobs.append(Job(case, "recompiles", tuple(LABELS["recompiles"].get(case, ()))))
    return jobs


def label(case: str) -> object:
    folder, name = case.removesuffix(".py").split("/")
    return LABELS["rules"].get(folder, {}).get(name)


def rules_for(case: str, row: int) -> list[str | None]:
    found = label(case)
    if isinstance(found, dict):
        found = found.get(str(row), "none")
    names = found if isinstance(found, list) else [found]
    return [None if name == "none" else name for name in names]


def generate(python: str, jobs: Iterable[Job], folder: Path) -> None:
    subprocess.run(
        [python, str(HERE / "generate_logs.py"), str(CASES), str(folder)],
        input="".join(f"{job.case} {job.form}\n" for job in jobs),
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        text=True,
        check=True,
    )


def rows_named(job: Job, text: str) -> set[int]:
    """Recorded rows that the log shows in a frame or a header, not just in a printed graph."""
    place = rf'^(?!\s*# File).*{re.escape(job.case)}(?:"?, line |:)(\d+)'
    named = {int(row) for row in re.findall(place, text, re.MULTILINE)}
    if job.form == "recompiles" and not named & set(job.rows):
        return named  # older releases name only the function
    return named & set(job.rows)


def is_right(job: Job, named: set[int], problems: Sequence[Problem]) -> bool:
    got = {p.place.row: p.rule for p in problems if p.place and p.place.path.endswith(job.case)}
    if job.form == "recompiles":
        allowed = named | set(job.rows)
        return bool(got) and all(
            row in allowed and rule in rules_for(job.case, row) for row, rule in got.items()
        )
    strays = [
        problem
        for problem in problems
        if problem.rule
        and problem.place
        and not (problem.place.path.endswith(job.case) and problem.place.row in job.rows)
    ]
    return not strays and all(row in got and got[row] in rules_for(job.case, row) for row in named)


def score(jobs: Iterable[Job], folder: Path) -> tuple[Counter[tuple[str, str]], list[str]]:
    """Counts by form and outcome, and a description of each miss."""
    counts: Counter[tuple[str, str]] = Counter()
    misses = []
    # The copy is under another prefix, and out of tests/, where modules are not compile roots.
    checkout = shutil.copytree(CASES, folder / "checkout", dirs_exist_ok=True)
    (checkout / "pyproject.toml").touch()
    for job in jobs:
        log = job.log(folder)
        named = rows_named(job, log.read_text("utf-8", "replace"))
        counts[job.form, "logs" if named else "mute"] += 1
        for way, source in (("source", str(checkout)), ("alone", None)) if named else ():
            with log.open("rb") as stream:
                problems = triage(read_lines(stream), source).problems
            if is_right(job, named, problems):
                counts[job.form, way] += 1
                continue
            got = [(p.place and p.place.row, p.rule, p.event.said[:90]) for p in problems]
            wanted = {row: rules_for(job.case, row) for row in named}
            misses.append(f"{way} {job.case} {job.form}: wanted {wanted}, got {got}")
    return counts, misses


def total(counts: Counter[tuple[str, str]], outcome: str) -> int:
    return sum(count for (_, each), count in counts.items() if each == outcome)


def release_of(python: str) -> str:
    ask = "from importlib.metadata import version; print(version('torch'))"
    version = subprocess.run([python, "-c", ask], capture_output=True, text=True, check=True).stdout
    return ".".join(version.split(".")[:2])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("logs", type=Path)
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--show", action="store_true", help="list each miss")
    options = parser.parse_args()
    passed = True
    for python in options.pythons:
        release = release_of(python)
        jobs, folder = jobs_for(release), options.logs / release
        if missing := [job for job in jobs if not job.log(folder).exists()]:
            generate(python, missing, folder)
        counts, misses = score(jobs, folder)
        if options.show:
            print(*misses, sep="\n")
        for form in (*MODES, "recompiles"):
            logs, source, alone = (counts[form, each] for each in ("logs", "source", "alone"))
            print(f"  {form:13}{source:4} with source,{alone:4} alone, of {logs}")
        logs, source, alone = (total(counts, each) for each in ("logs", "source", "alone"))
        print(
            f"torch {release}: {source / logs:.1%} with source, {alone / logs:.1%} from the log"
            f" alone, of {logs} logs ({total(counts, 'mute')} more are mute)",
            flush=True,
        )
        passed &= source >= TARGET * logs
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
