"""Decides which of an analysis's findings are reported.

A finding is dropped if its file is excluded or its rule is not selected, and is set aside if a
suppression comment or a baseline entry accepts it. The same pass finds unused comments and stale
entries, but only for files that were checked in full.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.findings import Analysis, Finding
from dynlint.core.locations import Location
from dynlint.core.readiness import Blocker, Readiness
from dynlint.core.rule_info import UNREADABLE, UNUSED_SUPPRESSION, RuleInfo
from dynlint.filter import baseline
from dynlint.filter.matching import Identity
from dynlint.filter.selection import Selection
from dynlint.project.paths import Inputs
from dynlint.project.settings import WITHHELD, Settings, SettingsFinder, relative_to
from dynlint.source import disk
from dynlint.source.file import Unreadable, read_bytes

if TYPE_CHECKING:
    from dynlint.filter.suppress import FileSuppressions


class Sifted(NamedTuple):
    findings: list[Finding]
    hidden: list[Finding]
    """The findings that hold only for releases outside the target."""
    suppressed: list[Finding]
    baselined: list[Finding]
    baselines: list[baseline.Comparison]
    """One for each baseline file that applies, whether or not it exists yet."""


class Sieve:
    def __init__(self, finder: SettingsFinder, use_baseline: bool, creates_baseline: bool) -> None:
        self._finder = finder
        self._use_baseline = use_baseline
        self._creates_baseline = creates_baseline
        self._selections: dict[Settings, Selection] = {}
        self._catalogues: dict[Settings, tuple[RuleInfo, ...]] = {}
        self._baselines: dict[str, list[Identity]] = {}

    def prepare(self, settings: Settings) -> Selection:
        """Checks the selectors and reads the baseline, so that a fault shows before analysis."""
        if settings not in self._selections:
            selection = Selection(settings.layers)
            # Loading the rules is slow, and a run from a warm cache needs them for nothing else.
            is_named = any(selection.selectors()) or settings.gather("plugins")
            if is_named and not settings.gather(WITHHELD):
                selection.validate(self._rules(settings))
            if self._use_baseline and settings.baseline not in self._baselines:
                self._baselines[settings.baseline] = self._load_baseline(settings)
            self._selections[settings] = selection
        return self._selections[settings]

    def sift(
        self, analysis: Analysis, inputs: Inputs, in_doubt: bool, by_commands: bool = False
    ) -> Sifted:
        """`in_doubt` means that some code was not read, so a finding may be out of sight.

        A run `by_commands` is given no file, and may reach any. It too sees only a part of each.
        """
        shown, hidden = _by_path(analysis.findings), _by_path(analysis.hidden)
        given = {*inputs.files, *inputs.unlisted}
        unchecked = {f.location.path for f in analysis.findings if f.code == UNREADABLE[0]}
        unchecked |= {error.path for error in analysis.errors}
        complete = given - unchecked
        result = Sifted([], [], [], [], [])
        for path in sorted({*given, *shown, *hidden}):
            if path not in given and self._finder.is_excluded(path):
                continue
            found = shown.get(path, []), hidden.get(path, [])
            self._sift_file(path, *found, path in complete, result)
        if in_doubt:  # A comment that seems unused may be needed again tomorrow.
            result.findings[:] = [
                f._replace(fix=None) if f.code == UNUSED_SUPPRESSION[0] else f
                for f in result.findings
            ]
        if self._use_baseline:
            spelt = cache(baseline.spelling_of) if in_doubt or by_commands else None
            self._apply_baselines(result, complete, inputs.folders, spelt, by_commands)
        result.findings.sort(key=lambda finding: (finding.location, finding.code))
        return result

    def leaves_blocked(self, models: Sequence[Readiness], sifted: Sifted) -> bool:
        """Whether any blocker is selected, and neither suppressed nor in the baseline."""
        accepted = places_of_blockers((*sifted.suppressed, *sifted.baselined))
        return any(
            (blocker.name, blocker.location) not in accepted and self._selects(blocker, model)
            for model in models
            for blocker in model.blockers
        )

    def _selects(self, blocker: Blocker, model: Readiness) -> bool:
        path = blocker.location.path
        if self._finder.for_file(model.location.path).project.library_of(path):
            path = model.location.path
        elif path != model.location.path and self._finder.is_excluded(path):
            return False
        settings = self._finder.for_file(path)
        selection = self.prepare(settings)
        rules = self._rules(settings) if any(selection.selectors()) else ()
        code = next((rule.code for rule in rules if rule.name == blocker.name), "")
        return selection.reports(code, blocker.name, path)

    def _sift_file(
        self,
        path: str,
        shown: Sequence[Finding],
        hidden: Sequence[Finding],
        is_complete: bool,
        result: Sifted,
    ) -> None:
        settings = self._finder.for_file(path)
        selection = self.prepare(settings)
        is_complete = is_complete and not settings.gather(WITHHELD)
        reports_unused = is_complete and selection.reports(*UNUSED_SUPPRESSION, path)
        if not (shown or hidden or reports_unused):
            return
        comments = _suppressions(path)
        for findings, kept in ((shown, result.findings), (hidden, result.hidden)):
            for finding in findings:
                is_suppressed = comments is not None and comments.suppresses(finding)
                if not selection.reports(finding.code, finding.name, path):
                    continue
                if not is_suppressed:
                    kept.append(finding)
                elif findings is shown:
                    result.suppressed.append(finding)
        if comments and reports_unused and not comments.is_silent_about_unused():
            result.findings.extend(comments.unused(self._rules(settings)))

    def _apply_baselines(
        self,
        result: Sifted,
        complete: set[str],
        folders: Sequence[str],
        spelt: Callable[[str], str] | None,
        by_commands: bool,
    ) -> None:
        """With `spelt`, an entry is stale only once its expression has left its file."""

        def baseline_of(finding: Finding) -> str:
            return self._finder.for_file(finding.location.path).baseline

        def is_judged(entry: Identity) -> bool:
            if by_commands:
                return not may_return(entry) and self._may_report(entry.code, entry.path)
            if entry.path not in complete:
                walked = any(relative_to(entry.path, folder) for folder in folders)
                return walked and entry.is_orphan
            return self._may_report(entry.code, entry.path)

        def may_return(entry: Identity) -> bool:
            return spelt is not None and baseline.may_be_in(entry, spelt(entry.path))

        shown: dict[str, list[Finding]] = {path: [] for path in self._baselines}
        for finding in result.findings:
            shown[baseline_of(finding)].append(finding)
        result.findings.clear()
        for path, entries in self._baselines.items():
            hidden = result.hidden if entries else ()
            comparison = baseline.compare(path, entries, shown[path], hidden, is_judged)
            comparison = comparison._replace(
                stale=[entry for entry in comparison.stale if not may_return(entry)],
                unjudged=[*comparison.unjudged, *filter(may_return, comparison.stale)],
            )
            result.baselines.append(comparison)
            result.baselined.extend(comparison.accepted)
            result.findings.extend(comparison.new)

    def _may_report(self, code: str, path: str) -> bool:
        settings = self._finder.for_file(path)
        selection = self.prepare(settings)
        rules = self._rules(settings) if any(selection.selectors()) else ()
        name = next((rule.name for rule in rules if rule.code == code), "")
        return selection.reports(code, name, path)

    def _rules(self, settings: Settings) -> tuple[RuleInfo, ...]:
        if settings not in self._catalogues:
            from dynlint.judge.registry import rule_infos

            self._catalogues[settings] = rule_infos(settings.gather("plugins"))
        return self._catalogues[settings]

    def _load_baseline(self, settings: Settings) -> list[Identity]:
        if disk.kind(settings.baseline) != "absent":
            return baseline.load(settings.baseline)
        if settings.get("baseline") and not self._creates_baseline:
            raise UsageError(f"{settings.baseline}: no such baseline; --write-baseline creates it")
        return []


def places_of_blockers(findings: Sequence[Finding]) -> set[tuple[str, Location]]:
    """The rule and the place of each blocker that one of these findings may stand for."""
    # A break in a library is reported at the calling line, and its trace ends at the blocker.
    return {
        (finding.name, place)
        for finding in findings
        for place in (finding.location, *(step.location for step in finding.trace[-1:]))
    }


def _by_path(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.location.path, []).append(finding)
    return grouped


def _suppressions(path: str) -> FileSuppressions | None:
    try:
        data = read_bytes(path)
    except Unreadable:
        return None
    folded = data.lower()
    if b"dynlint" not in folded and not _has_noqa_code(folded):
        return None
    from dynlint.filter.suppress import FileSuppressions

    return FileSuppressions(path, data)


def _has_noqa_code(folded: bytes) -> bool:
    # Most `noqa` comments hold only the codes of pycodestyle and pyflakes.
    return b"noqa" in folded and bool(re.search(rb"noqa\s*:[^#\n]*?\b(?![efw]\d)[a-z]+\d", folded))
