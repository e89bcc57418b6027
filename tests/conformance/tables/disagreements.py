"""Hold the tables against the installed torch. Each check yields one line per disagreement."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import torch

from tests.conformance.tables.claims import Entry, harms, key_for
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
) -> Iterator[str]:
    """A subject counts as harmed only if every probe of it that can run is harmed."""
    claims = {probe: entries.get(key_for(probe.subject, entries) or "") for probe in probes}
    runs = [
        (probe, mode)
        for probe in probes
        for mode in modes
        if mode == "compile" or claims[probe] is not None
    ]
    seen: dict[tuple[str, str], list[tuple[Probe, Outcome]]] = defaultdict(list)
    for (probe, mode), outcome in sweep(runs):
        tally["checked" if outcome.harmed is not None else "unavailable"] += 1
        if outcome.harmed is not None:
            seen[probe.subject, mode].append((probe, outcome))
    for (subject, mode), results in seen.items():
        probe, outcome = min(results, key=lambda result: bool(result[1].harmed))
        if outcome.harmed == harms(claims[probe], mode, MINOR):
            continue
        if outcome.harmed:
            yield f"{subject} [{mode}]: harmed ({probe.rule}), not listed so: {outcome.reason}"
        else:
            yield f"{subject} [{mode}]: listed as harmed, but this traces: {probe.statement}"
