"""Compare dynlint with the stored verdicts. Needs no torch.

A cell is one case under one release and mode. Where torch was harmed the cell is *found*
or *missed*; where it was not, *quiet* or *false*.
"""

from __future__ import annotations

import argparse
import ast
import contextlib
import functools
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import dynlint
from dynlint.core.findings import Finding
from tests.conformance.label import statements
from tests.conformance.verdicts import (
    CASES,
    EXPORT_DYNAMIC,
    MODES,
    ONNX,
    VARYING,
    Verdict,
    Verdicts,
    read_verdicts,
    release_order,
    without_slow_cells,
)

Column = tuple[str, str]  # release and mode
Result = Literal["found", "missed", "quiet", "false"]

SETTINGS: dict[str, dict[str, Any]] = {
    "compile": {"mode": "compile"},
    "fullgraph": {"mode": "fullgraph"},
    "dynamic": {"mode": "compile", "dynamic": True},
    "capture": {
        "mode": "compile",
        "dynamo_flags": ["capture_scalar_outputs", "capture_dynamic_output_shape_ops"],
    },
    "export": {"mode": "export"},
    EXPORT_DYNAMIC: {"mode": "export", "dynamic": True},
    ONNX: {"mode": "onnx"},
}

# The same computation on the same inputs in integer arithmetic. A pinned size is the fault
# of a case's arithmetic only if its twin leaves that size free.
INTEGER_TWINS = {
    "shape_math/int_half_channels.py": "shape_math/integer_half_channels.py",
    "shape_math/int_keep_ratio.py": "shape_math/integer_keep_ratio.py",
    "shape_math/int_quarter_area.py": "shape_math/integer_quarter_area.py",
    "shape_math/math_ceil_pad.py": "shape_math/integer_ceil_pad.py",
    "shape_math/math_floor_half.py": "shape_math/integer_half_channels.py",
    "shape_math/numpy_ceil_pad.py": "shape_math/integer_ceil_pad.py",
    "shape_math/numpy_prod_flatten.py": "shape_math/math_prod_flatten.py",
    "shape_math/window_batch_float.py": "shape_math/window_batch_integer.py",
    "shape_math/window_batch_in_helper.py": "shape_math/window_batch_inferred.py",
}


class Cell(NamedTuple):
    case: str
    release: str
    mode: str
    result: Result


class Score(NamedTuple):
    cells: list[Cell]

    def share(self, right: Result, wrong: Result) -> float:
        judged = [cell.result for cell in self.cells if cell.result in (right, wrong)]
        return judged.count(right) / len(judged) if judged else 1.0

    @property
    def found(self) -> float:
        return self.share("found", "missed")

    @property
    def quiet(self) -> float:
        return self.share("quiet", "false")

    def describe(self) -> str:
        wrong: dict[tuple[str, str], list[str]] = defaultdict(list)
        for cell in self.cells:
            if cell.result in ("missed", "false"):
                wrong[cell.case, cell.result].append(f"{cell.release}/{cell.mode}")
        lines = [f"{c}: {result} in {' '.join(at)}" for (c, result), at in sorted(wrong.items())]
        total = f"found {self.found:.1%}, quiet {self.quiet:.1%} ({len(self.cells)} cells)"
        return "\n".join([*lines, total])


@functools.cache
def accepted_rows(source: str, lines: tuple[int, ...]) -> frozenset[int]:
    """The statements that hold `lines`. A `def` line stands for a failure with no place."""
    text = source.splitlines()
    if any(text[line - 1].lstrip().startswith(("def ", "@")) for line in lines):
        return frozenset(range(1, len(text) + 1))
    tree = ast.parse(source)
    spans = [list(rows) for rows, _ in statements(tree)]
    matches = [node for node in ast.walk(tree) if isinstance(node, ast.Match)]
    spans += [[node.lineno, *(case.pattern.lineno for case in node.cases)] for node in matches]
    return frozenset(row for rows in spans if not set(lines).isdisjoint(rows) for row in rows)


def judge(source: str, mode: str, verdict: Verdict, rows: dict[str, set[int]]) -> Result | None:
    """`rows` holds the rows that dynlint reported, by effect."""
    if verdict.get("raises"):
        return None
    breaks = rows.get("break", set())
    if verdict["lines"]:
        return "found" if breaks & accepted_rows(source, tuple(verdict["lines"])) else "missed"
    if breaks:
        return "false"
    if mode != "compile":
        return "quiet"
    recompiles = verdict.get("recompiles", 0)
    if recompiles >= 2:
        return "found" if "recompile" in rows else "missed"
    return "false" if "recompile" in rows and not recompiles else "quiet"


def judge_dynamic_export(
    source: str, verdict: Verdict, twin: Verdict | None, rows: dict[str, set[int]]
) -> Result | None:
    reported = rows.get("break", set()) | rows.get("dynamic-shape", set())
    if verdict["lines"] or verdict.get("raises"):
        return judge(source, EXPORT_DYNAMIC, verdict, {"break": reported})
    if not verdict.get("pinned"):
        return "false" if reported else "quiet"
    if twin is None or twin["lines"] or twin.get("pinned"):
        return None
    return "found" if reported else "missed"


def judge_varying(source: str, verdict: Verdict, rows: set[int]) -> Result | None:
    """With the axes stated, every pin counts. `rows` holds the rows of dynlint's errors."""
    if verdict.get("pinned") and "pinned_at" not in verdict:
        return "found" if rows else "missed"
    lines = [verdict["pinned_at"]] if verdict.get("pinned") else verdict["lines"]
    return judge(source, EXPORT_DYNAMIC, {**verdict, "lines": lines}, {"break": rows})


def rows_by_case(findings: Iterable[Finding], root: Path) -> dict[str, dict[str, set[int]]]:
    rows: dict[str, dict[str, set[int]]] = defaultdict(dict)
    for finding in findings:
        case = Path(finding.location.path).relative_to(root).as_posix()
        rows[case].setdefault(finding.effect, set()).add(finding.location.start.row)
    return rows


def columns_of(verdicts: Verdicts) -> list[Column]:
    seen = {(r, mode) for case in verdicts.values() for r, modes in case.items() for mode in modes}
    return sorted(seen, key=lambda column: (release_order(column[0]), MODES.index(column[1])))


@contextlib.contextmanager
def copy_of_cases() -> Iterator[Path]:
    """Cases are linted in a copy, so that this repository's own settings play no part."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(shutil.copytree(CASES, Path(scratch).resolve() / "cases"))


def column_of(verdicts: Verdicts, release: str, mode: str) -> dict[str, Verdict]:
    return {
        name: releases[release][mode]
        for name, releases in verdicts.items()
        if mode in releases.get(release, ())
    }


def score_with_axes(verdicts: Verdicts, columns: Sequence[Column]) -> Score:
    """For the VARYING modes: each case is linted with the axes that it was exported with."""
    cells = []
    with copy_of_cases() as root:
        for release, mode in columns:
            for name, verdict in column_of(verdicts, release, mode).items():
                findings = dynlint.check(
                    root / name,
                    target_torch=release,
                    mode="onnx" if mode == ONNX else "export",
                    dynamic_axes=verdict.get("axes"),
                )
                rows = {f.location.start.row for f in findings if f.severity == "error"}
                if result := judge_varying((root / name).read_text("utf-8"), verdict, rows):
                    cells.append(Cell(name, release, mode, result))
    return Score(cells)


def score(verdicts: Verdicts, columns: Sequence[Column]) -> Score:
    cells = []
    sources = {name: (CASES / name).read_text(encoding="utf-8") for name in verdicts}
    with copy_of_cases() as root:
        for release, mode in columns:
            column = column_of(verdicts, release, mode)
            paths = [str(root / name) for name in column]
            rows = rows_by_case(dynlint.check(paths, target_torch=release, **SETTINGS[mode]), root)
            for name, verdict in column.items():
                if mode == EXPORT_DYNAMIC:
                    twin = column.get(INTEGER_TWINS.get(name, ""))
                    result = judge_dynamic_export(sources[name], verdict, twin, rows[name])
                else:
                    result = judge(sources[name], mode, verdict, rows[name])
                if result:
                    cells.append(Cell(name, release, mode, result))
    return Score(cells)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.conformance.score", description=__doc__)
    parser.add_argument("--releases", nargs="+", help="default: all that were recorded")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument(
        "--axes", action="store_true", help="every cell of export_dynamic and onnx, with its axes"
    )
    options = parser.parse_args()
    verdicts = read_verdicts() if options.axes else without_slow_cells(read_verdicts())
    modes = [mode for mode in options.modes if mode in VARYING or not options.axes]
    columns = [
        (release, mode)
        for release, mode in columns_of(verdicts)
        if mode in modes and release in (options.releases or [release])
    ]
    if not columns:
        parser.error("nothing was recorded for these releases and modes")
    print((score_with_axes if options.axes else score)(verdicts, columns).describe())
    return 0


if __name__ == "__main__":
    sys.exit(main())
