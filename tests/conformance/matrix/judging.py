"""Compare dynlint's verdict on the program of each cell with the tables. Needs no torch.

python -m tests.conformance.matrix.judging [RELEASE ...]
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from dynlint.core.readiness import Readiness
from dynlint.workspace.linting import lint
from tests.conformance.matrix.tables import PROBES, Cell, is_sampled, read_table

DECIDED_FLOORS = {"operations": 0.93, "forms": 0.97, "numpy": 0.98, "numbers": 0.7}
_WORST_FIRST = ("blocked", "unknown", "conditional", "ready")


def sites_of(sources: Sequence[str], release: str = "2.13") -> list[list[Readiness]]:
    """The compile sites of each program, which is a project of its own."""
    found: list[list[Readiness]] = [[] for _ in sources]
    with tempfile.TemporaryDirectory() as scratch:
        for number, source in enumerate(sources):
            project = Path(scratch, str(number))
            project.mkdir()
            (project / "pyproject.toml").touch()
            (project / "main.py").write_text(source, encoding="utf-8")
        settings = {"target-torch": release, "python": "none"}
        outcome = lint([Path(scratch)], settings, cache=False, jobs=1, verdicts=True)
    assert not outcome.errors, outcome.errors
    for model in outcome.models:
        if model.kind == "site":
            found[int(Path(model.location.path).parent.name)].append(model)
    return found


def verdict_of(sites: Iterable[Readiness]) -> str:
    return min((site.verdict for site in sites), key=_WORST_FIRST.index, default="unknown")


def judge(name: str, release: str, one_in: int = 1) -> tuple[list[str], float]:
    """Returns the wrong verdicts on a table's cells, and the share that is rightly decided."""
    recorded = read_table(name).outcomes[int(release.partition(".")[2])]
    scripts: dict[Cell, str] = {}
    for subject, operation, script in PROBES[name]():
        if (subject, operation) in recorded and is_sampled((subject, operation), one_in):
            scripts.setdefault((subject, operation), script)
    said = map(verdict_of, sites_of([*scripts.values()], release))
    wrong, decided = [], 0
    for cell, verdict in zip(scripts, said, strict=True):
        decided += verdict == ("ready" if recorded[cell] else "blocked")
        if verdict == ("blocked" if recorded[cell] else "ready"):
            wrong.append(f"{cell[0]}: {cell[1]} is wrongly {verdict}")
    return wrong, decided / len(scripts)


def main() -> int:
    has_failed = False
    for release in sys.argv[1:] or ["2.13"]:
        for name in PROBES:
            wrong, decided = judge(name, release)
            print(*wrong, f"{name}, torch {release}: {decided:.1%} decided", sep="\n")
            has_failed |= bool(wrong) or decided < DECIDED_FLOORS[name]
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
