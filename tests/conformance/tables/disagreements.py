"""Hold the tables against the installed torch. Each check yields one line per disagreement."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import torch

from tests.conformance.tables.claims import FLAGS, Entry, harms, key_for
from tests.conformance.tables.corrections import Disagreement
from tests.conformance.tables.probes import Probe
from tests.conformance.tables.return_values import resolve, true_kinds
from tests.conformance.tables.sweep import Outcome, sweep

MINOR = int(torch.__version__.split(".")[1])
Tally = Counter[str]


def check_returns(
    kinds: dict[tuple[str, str], str], probes: dict[tuple[str, str], str], tally: Tally
) -> Iterator[str]:
    for (section, name), probe in probes.items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            function = resolve(section, name)
            found = None if function is None else true_kinds(function, probe)
        tally["checked" if found is not None else "unavailable"] += 1
        if found is not None and (claimed := kinds[section, name]) not in found:
            fits = ", ".join(sorted(found)) or "no kind"
            yield f"{section}.{name}: listed as {claimed}, but {probe} fits {fits}"


def check_verdicts(
    entries: dict[str, Entry], probes: Sequence[Probe], modes: Sequence[str], tally: Tally
) -> Iterator[Disagreement]:
    """Each mode is run only for what the table and the earlier modes show that it can matter to."""
    harmed: set[tuple[str, str]] = set()

    def claim(subject: str) -> Entry | None:
        return entries.get(key_for(subject, entries) or "")

    def matters(subject: str, mode: str) -> bool:
        if mode in FLAGS:
            return (subject, "compile") in harmed and (subject, "capture") not in harmed
        return mode == "compile" or claim(subject) is not None or (subject, "compile") in harmed

    for mode in modes:
        for probe, outcome in mildest([p for p in probes if matters(p.subject, mode)], mode, tally):
            if outcome.harmed:
                harmed.add((probe.subject, mode))
            if outcome.harmed != harms(claim(probe.subject), mode, MINOR):
                yield Disagreement(probe, mode, outcome.reason)


def mildest(probes: Sequence[Probe], mode: str, tally: Tally) -> Iterable[tuple[Probe, Outcome]]:
    """A subject counts as harmed only if every probe of it that can run is harmed."""
    found: dict[str, tuple[Probe, Outcome]] = {}
    for (probe, _), outcome in sweep([(probe, mode) for probe in probes]):
        tally["checked" if outcome.harmed is not None else "unavailable"] += 1
        if outcome.harmed is False or (outcome.harmed and probe.subject not in found):
            found[probe.subject] = probe, outcome
    return found.values()
