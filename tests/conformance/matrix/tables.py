"""Read and write the recorded tables. Needs no torch."""

from __future__ import annotations

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from tests.conformance.matrix import arguments, forms, objects
from tests.conformance.matrix.scripts import Probe
from tests.conformance.tables.claims import TABLES, covers, read_toml
from tests.conformance.tables.spelling import spell_names, spell_releases

PROBES: dict[str, Callable[[], Iterable[Probe]]] = {
    "operations": objects.probes,
    "forms": forms.probes,
    "numpy": arguments.numpy_probes,
    "numbers": arguments.number_probes,
}
_HEADING = """# What real torch did under fullgraph=True: by releases, then by subject.
# Written by `python -m tests.conformance.matrix {}`; docs/conformance.md has the method."""

Cell = tuple[str, str]


@dataclass
class Table:
    outcomes: dict[int, dict[Cell, bool]] = field(default_factory=dict)
    """Whether each cell traces, by the minor number of each recorded release."""
    results: dict[Cell, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    """The names of a function's parameters, in order."""


def is_sampled(cell: Cell, one_in: int) -> bool:
    """Picks the same cells in every run."""
    return zlib.crc32(" ".join(cell).encode()) % one_in == 0


def _cells(section: Mapping[str, str]) -> list[Cell]:
    return [(subject, each) for subject, listed in section.items() for each in listed.split()]


def read_table(name: str) -> Table:
    path = TABLES / "recorded" / f"{name}.toml"
    stored = read_toml(path) if path.exists() else {"recorded": ""}
    table = Table(parameters=stored.get("parameters", {}))
    for minor in (int(release.split(".")[1]) for release in stored["recorded"].split()):
        table.outcomes[minor] = {
            cell: outcome == "traces"
            for outcome in ("traces", "fails")
            for releases, section in stored.get(outcome, {}).items()
            if covers(releases, minor)
            for cell in _cells(section)
        }
    for sort, section in stored.get("results", {}).items():
        table.results.update(dict.fromkeys(_cells(section), sort))
    return table


def _blocks(title: str, grouped: Mapping[Cell, str]) -> list[str]:
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (subject, operation), group in grouped.items():
        groups[group][subject].append(operation)
    return [
        "\n".join(
            [f'[{title}."{group}"]']
            + [spell_names(json.dumps(subject), rows[subject]) for subject in sorted(rows)]
        )
        for group, rows in sorted(groups.items())
    ]


def write_table(name: str, table: Table) -> None:
    recorded = sorted(table.outcomes)
    blocks = [_HEADING.format(name), f'recorded = "{" ".join(f"2.{m}" for m in recorded)}"']
    cells = set().union(*table.outcomes.values())
    for title, wanted in (("traces", True), ("fails", False)):
        minors = {c: [m for m in recorded if table.outcomes[m].get(c) is wanted] for c in cells}
        blocks += _blocks(title, {c: spell_releases(m, recorded) for c, m in minors.items() if m})
    blocks += _blocks("results", {c: sort for c, sort in table.results.items() if c in cells})
    if table.parameters:
        rows = [f'"{each}" = "{names}"' for each, names in sorted(table.parameters.items())]
        blocks.append("\n".join(["[parameters]", *rows]))
    (TABLES / "recorded" / f"{name}.toml").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
