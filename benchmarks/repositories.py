"""Cold runs on the repositories of evaluation/, against the time that torch takes to start."""

from __future__ import annotations

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench, Ratio, print_costs
from benchmarks.measure import Cost, measure
from evaluation import sources

_LABELS = Path(sources.__file__).with_name("repositories.json")
_SMALLEST_RUN = "import torch; torch.compile(torch.nn.Linear(2, 2), backend='eager')(torch.ones(2))"
_ALWAYS = ("--no-cache", "--jobs", "1", "--output-format", "json", "--python", sys.executable)


def repositories(bench: Bench) -> Iterator[Ratio]:
    """Needs torch in the Python that runs it."""
    start = [sys.executable, "-c", _SMALLEST_RUN]
    unit = min((measure(start, bench.root) for _ in range(3)), key=lambda cost: cost.cpu)
    commands: dict[str, Cost] = {}
    wholes: dict[str, Cost] = {}
    for label in json.loads(_LABELS.read_text("utf-8")):
        name, command = label["repo"], label["command"]
        project = bench._replace(root=sources.repository(name, label["commit"], bench.clones))
        paths = [f"--search-path={sources.package(each)}" for each in label["requires"]]
        if (key := f"{name}: `{command}`") not in commands:
            asked = ("--command", command, "--readiness", "--mode", "fullgraph")
            commands[key] = project.dynlint(*asked, *_ALWAYS, *paths)
        if name not in wholes:
            wholes[name] = project.dynlint(*_ALWAYS, *paths)
    for kind, costs in (("A command", commands), ("A whole repository", wholes)):
        print_costs(kind, {"torch": unit, **costs})
        times = [each.cpu for each in costs.values()]
        for word, seconds in (("median", statistics.median(times)), ("slowest", max(times))):
            yield Ratio(f"{kind}, {word}, CPU time", seconds, seconds / unit.cpu)
