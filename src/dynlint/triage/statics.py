"""The static findings that stand at a logged line."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from dynlint.core.findings import Finding
from dynlint.source.file import Unreadable, read_source
from dynlint.triage.frames import Frame

_INPUT_AXIS = re.compile(r"L\['(\w+)'\]\.size\(\)\[(\d+)\]")
_OPERATOR_OR_CLASS = re.compile(r"(?:aten(?:\.|::)(?:_?linalg_)?|<class '[\w.]*\.)(\w+)")


class Statics:
    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._by_path: dict[str, list[Finding]] = {}
        for finding in findings:
            if finding.effect != "unchecked" and not finding.location.cell:
                self._by_path.setdefault(os.path.realpath(finding.location.path), []).append(
                    finding
                )
        self._headers = lru_cache(maxsize=64)(_statement_rows)

    def at(self, frame: Frame) -> list[Finding]:
        """Those on the frame's row, then the rest of its statement's.

        Python releases differ on which row of a long statement they name.
        """
        if not (in_file := self._in_file(frame.path)):
            return []
        rows = self.statement(frame.path, frame.row)
        found = [f for f in in_file if f.location.start.row in rows]
        return sorted(found, key=lambda f: abs(f.location.start.row - frame.row))

    def statement(self, path: str, row: int) -> range:
        """The rows of the statement at `row`, without any body that it has."""
        return self._headers(path).get(row, range(row, row + 1))

    def behind_guard(self, function: Frame, guard: str) -> list[Finding]:
        """Findings that change the value which a guard of `function` tests."""
        names = re.findall(r"[A-Za-z_]\w*", re.split(r" [=!]= | got ", guard)[0])
        if not names:
            return []
        mention = re.compile(rf"\b{names[-1]}\b")
        found = self.recompiling(function)
        return [each for each in found if mention.search(f"{each.expression} {each.message}")]

    def recompiling(self, function: Frame) -> list[Finding]:
        """The findings of recompiles in `function`, or in what it calls."""
        return [
            finding
            for finding in self._in_file(function.path)
            if finding.effect == "recompile"
            and any(
                name.rpartition(".")[2] == function.function
                for name in (finding.scope, *(step.function for step in finding.trace))
            )
        ]

    def reached_from(self, site: Frame, rules: Sequence[str], said: str) -> list[Finding]:
        """The errors of these rules that a call of export reaches, and that fit torch's words."""
        rows, path = self.statement(site.path, site.row), os.path.realpath(site.path)
        found = [
            finding
            for in_file in self._by_path.values()
            for finding in in_file
            if finding.name in rules
            and finding.severity == "error"
            and any(s.start.row in rows and os.path.realpath(s.path) == path for s in finding.sites)
        ]
        subjects = [f"axis {axis} of `{name}`" for name, axis in _INPUT_AXIS.findall(said)]
        subjects += [name.strip("_") for name in _OPERATOR_OR_CLASS.findall(said)]
        named = [each for each in found if any(subject in each.message for subject in subjects)]
        return named or found

    def _in_file(self, path: str) -> list[Finding]:
        if not self._by_path or not os.path.isabs(path) or path.startswith("//"):
            return []
        return self._by_path.get(os.path.realpath(path), [])


def _statement_rows(path: str) -> dict[int, range]:
    try:
        tree = read_source(path).tree
    except Unreadable:
        return {}
    spans: dict[int, range] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            last = node.end_lineno or node.lineno
            if isinstance(node, ast.Match):
                last = node.cases[0].pattern.end_lineno or last
            elif body := getattr(node, "body", None):
                last = max(body[0].lineno - 1, node.lineno)
            rows = range(node.lineno, last + 1)
            spans.update(dict.fromkeys(rows, rows))
    return spans
