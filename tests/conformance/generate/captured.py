"""Find the number arguments that fail on a number which was read from a tensor and captured."""

from __future__ import annotations

from collections.abc import Callable

from tests.conformance.tables.probes import Probe, argument_probes
from tests.conformance.tables.sweep import sweep


def with_read_number(probe: Probe) -> Probe:
    made, _, used = probe.statement.partition("; ")
    statement = f"number = ({made.removeprefix('number = ')}).item(); {used}"
    return probe._replace(subject=probe.subject.replace(" ", "."), statement=statement)


def find_refusing(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    """The places whose every probe fails in both modes, and torch's words for each."""
    probes = [each for each in map(with_read_number, argument_probes()) if is_wanted(each.subject)]
    reasons = {}
    for mode in ("capture", "export"):
        outcomes = {probe: outcome for (probe, _), outcome in sweep([(p, mode) for p in probes])}
        spared = {probe.subject for probe, outcome in outcomes.items() if not outcome.harmed}
        probes = [probe for probe in probes if probe.subject not in spared]
        reasons = {probe.subject: outcomes[probe].reason for probe in probes}
    return set(reasons), reasons
