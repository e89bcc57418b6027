"""The sentences that explain a finding, shared by the formats. All are printable."""

from __future__ import annotations

from collections.abc import Sequence

from dynlint.core.findings import Effect, Finding, Step
from dynlint.core.fixes import Fix, Grade
from dynlint.core.readiness import Gap
from dynlint.core.targets import describe_releases
from dynlint.report.model import Report
from dynlint.report.places import show_line
from dynlint.report.text import printable

_CHAIN_ENDS = 3
_ROOTS_NAMED = 3

_HARM: dict[Effect, str] = {
    "break": "breaks",
    "recompile": "recompiles",
    "dynamic-shape": "fails or recompiles with varying sizes",
}
_GRADES: dict[Grade, str] = {
    "safe": "safe fix, applied by --fix",
    "unsafe": "unsafe fix, applied by --fix --unsafe-fixes",
    "suggestion": "a suggestion, to apply by hand",
}


def rule_label(finding: Finding) -> str:
    return printable(f"{finding.code} {finding.name}")


def headline_label(finding: Finding) -> str:
    return rule_label(finding) + (" (warning)" if finding.severity == "warning" else "")


class Chains:
    """Puts call chains into words, and leaves out the start of one that was shown before."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._shown: set[tuple[Step, ...]] = set()

    def describe(self, trace: Sequence[Step]) -> str:
        if not trace:
            return ""
        callers, last = tuple(trace[:-1]), printable(trace[-1].function)
        if not callers:
            return f"compiled as part of {last}"
        starts = [callers[:length] for length in range(1, len(callers) + 1)]
        known = sum(start in self._shown for start in starts)
        self._shown.update(starts)
        if known == len(callers):
            return f"compiled through the calls shown above, to {last}"
        links = [
            f"{printable(step.function)} ({show_line(step.location, self._cwd)})"
            for step in callers[known:]
        ]
        links.append(last)
        if (skipped := len(links) - 2 * _CHAIN_ENDS) > 1:
            links[_CHAIN_ENDS:-_CHAIN_ENDS] = [f"{skipped} more calls"]
        return f"compiled through {' -> '.join(['...'] * bool(known) + links)}"


def notes(finding: Finding, report: Report, chains: Chains | None = None) -> list[str]:
    """Why it is reported: the evidence, the way from a root, and the releases."""
    lines = evidence(finding, report.cwd)
    lines += [(chains or Chains(report.cwd)).describe(finding.trace), _other_roots(finding)]
    lines += [_sites(finding, report.cwd), harm(finding, report)]
    return [line for line in lines if line]


def evidence(finding: Finding, cwd: str) -> list[str]:
    return [
        printable(note.text) + (f" ({show_line(note.location, cwd)})" if note.location else "")
        for note in finding.evidence
    ]


def advice(finding: Finding) -> list[str]:
    """What to do about it, a line each."""
    text = (finding.fix and finding.fix.message) or finding.suggestion
    return [printable(line) for line in text.strip("\n").split("\n")] if text else []


def grade_note(fix: Fix) -> str:
    return _GRADES[fix.grade] + (f": {printable(fix.condition)}" if fix.condition else "")


def gap_in_words(gap: Gap, cwd: str) -> str:
    remedy = f"; {printable(gap.remedy)}" if gap.remedy else ""
    return f"{printable(gap.reason)} ({show_line(gap.location, cwd)}){remedy}"


def explanation(finding: Finding, report: Report) -> list[str]:
    """The notes and the advice, for formats that show no source."""
    lines = notes(finding, report)
    if steps := advice(finding):
        lines += [f"help: {steps[0]}", *steps[1:]]
    if finding.fix and finding.fix.grade != "suggestion":
        lines.append(grade_note(finding.fix))
    return lines


def _other_roots(finding: Finding) -> str:
    shown = finding.trace[0].function if finding.trace else ""
    others = list(finding.roots)
    if same := [root for root in others if f".{root}".endswith(f".{shown}")]:
        others.remove(min(same, key=len))
    if not others:
        return ""
    names = printable(", ".join(others[:_ROOTS_NAMED]))
    more = f" and {len(others) - _ROOTS_NAMED} more" if len(others) > _ROOTS_NAMED else ""
    return f"{'also ' if shown else ''}reached from {names}{more}"


def _sites(finding: Finding, cwd: str) -> str:
    if not finding.sites:
        return ""
    more = f" and {len(finding.sites) - 1:,} more" if len(finding.sites) > 1 else ""
    return f"reached by the compile call at {show_line(finding.sites[0], cwd)}{more}"


def harm(finding: Finding, report: Report) -> str:
    if not finding.releases or finding.effect not in _HARM:
        return ""
    newer = [release for release in report.target.releases if release > finding.releases[-1]]
    spared = f", but not on {describe_releases(newer)}" if newer else ""
    return f"{_HARM[finding.effect]} on torch {describe_releases(finding.releases)}{spared}"
