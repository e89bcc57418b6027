"""Sets the findings and verdicts of one run against those of an earlier one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from dynlint.core.changes import VerdictChange
from dynlint.core.findings import Finding
from dynlint.core.readiness import Readiness
from dynlint.filter.matching import Identity, pair_in_place, pair_moved
from dynlint.filter.sift import Sifted


class FindingChanges(NamedTuple):
    new: list[Finding]
    unchanged: list[Finding]
    gone: list[Finding]
    """Earlier findings that are neither reported now, nor accepted by a comment or the baseline."""


def compare_findings(earlier: Sequence[Finding], now: Sifted) -> FindingChanges:
    """`earlier` holds those of the baseline too."""
    waiting: dict[Identity, list[Finding]] = {}
    for finding in sorted(earlier, key=lambda each: each.severity):  # Errors come first.
        waiting.setdefault(Identity.of(finding), []).append(finding)
    # Accepted findings choose first, so that a copy of one is new.
    unpaired = [list(now.baselined), list(now.findings), list(now.suppressed)]
    unpaired[1].sort(key=lambda each: each.severity)
    spare = list(map(Identity.of, earlier))
    was: dict[int, Finding] = {}  # By `id`, as hashing a finding is slow.
    for pair in (pair_in_place, pair_moved):
        for group in unpaired:
            pairs, group[:], spare = pair(group, spare)
            was.update({id(finding): waiting[identity].pop(0) for finding, identity in pairs})

    def is_new(finding: Finding) -> bool:
        old = was.get(id(finding))
        return old is None or (old.severity, finding.severity) == ("warning", "error")

    return FindingChanges(
        [finding for finding in now.findings if is_new(finding)],
        [finding for finding in now.findings if not is_new(finding)],
        sorted((each for left in waiting.values() for each in left), key=lambda f: f.location),
    )


_MODEL_KEYS: tuple[Callable[[Readiness], Hashable], ...] = (
    lambda model: (model.kind, model.name, model.location.path, model.verdict),
    lambda model: (model.kind, model.name, model.location.path),
    lambda model: (model.kind, model.name),
    lambda model: (model.kind, model.location.path),
)


def compare_verdicts(earlier: Sequence[Readiness], now: Sequence[Readiness]) -> list[VerdictChange]:
    """Pairs models by name and file, then by either alone, and keeps those that differ."""
    changes = []
    for key in _MODEL_KEYS:
        waiting: dict[Hashable, list[Readiness]] = {}
        for model in earlier:
            waiting.setdefault(key(model), []).append(model)
        unpaired = []
        for model in now:
            if not (candidates := waiting.get(key(model))):
                unpaired.append(model)
            elif (before := candidates.pop(0)).verdict != model.verdict:
                changes.append(VerdictChange(before, model))
        earlier, now = [model for left in waiting.values() for model in left], unpaired
    added = (VerdictChange(None, model) for model in now)
    return [*changes, *added, *(VerdictChange(model, None) for model in earlier)]
