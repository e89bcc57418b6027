"""The measures: of verdicts against runs, and of findings against labelled statements."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tests.conformance.label import statements

Json = dict[str, Any]
_WORST_FIRST = ("blocked", "unknown", "conditional", "ready")


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part:,}/{whole:,})" if whole else "–"  # noqa: RUF001


class Verdicts:
    """Counts verdicts by what torch did."""

    TITLE = "Verdicts"
    COLUMNS = ("`ready` was right", "`blocked` was right", "Decided", "Located")

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._located: list[bool] = []
        self.misses: dict[str, str] = {}

    def add(self, name: str, entries: list[Json], passed: bool) -> None:
        """Where dynlint gave no verdict at all, that counts as `unknown`."""
        said = min((each["verdict"] for each in entries), key=_WORST_FIRST.index, default="unknown")
        self._counts[said, passed] += 1
        if said != ("ready" if passed else "blocked"):
            self.misses[name] = f"{said}, and it {'passed' if passed else 'failed'}"

    def add_failure(self, entries: list[Json], file: str, row: int) -> None:
        """`file` is the end of the path of the file in which torch failed."""
        blockers = (blocker for each in entries for blocker in each["blockers"])
        self._located.append(
            any(
                Path(each["filename"]).as_posix().endswith(f"/{file}")
                and each["location"]["row"] in statement_at(Path(each["filename"]), row)
                for each in blockers
            )
        )

    def cells(self) -> list[str]:
        counts = self._counts
        green, red = counts["ready", True], counts["blocked", False]
        return [
            share(green, green + counts["ready", False]),
            share(red, red + counts["blocked", True]),
            share(green + red, counts.total()),
            share(sum(self._located), len(self._located)),
        ]


class Findings:
    """Counts the places where torch failed, and those where dynlint says that it would."""

    TITLE = "Findings"
    COLUMNS = ("Precision", "Recall")

    def __init__(self) -> None:
        self._counts: Counter[tuple[bool, bool]] = Counter()
        self.misses: dict[str, str] = {}

    def add(self, name: str, has_failed: bool, is_reported: bool) -> None:
        self._counts[has_failed, is_reported] += 1
        if has_failed != is_reported:
            self.misses[name] = "missed" if has_failed else "false"

    def add_file(self, name: str, labels: Json, findings: Iterable[Json]) -> None:
        """Only breaks are judged, and only in the statements that have a label."""
        rows = {each["location"]["row"] for each in findings if each["effect"] == "break"}
        for first, last, *reason in [*labels["breaks"], *labels["clean"]]:
            hits = rows.intersection(range(first, last + 1))
            rows -= hits
            self.add(f"{name}:{first}", bool(reason), bool(hits))

    def cells(self) -> list[str]:
        counts = self._counts
        found = counts[True, True]
        return [
            share(found, found + counts[False, True]),
            share(found, found + counts[True, False]),
        ]


def statement_at(path: Path, row: int) -> set[int]:
    spans = (rows for rows, _ in statements(ast.parse(path.read_bytes())))
    return {each for rows in spans if row in rows for each in rows}
