"""Fill a table's cells from the installed torch."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tests.conformance.matrix.running import Outcome, run_all
from tests.conformance.matrix.scripts import Probe
from tests.conformance.matrix.tables import Cell


def record(table: str, probes: Sequence[Probe]) -> dict[Cell, Outcome]:
    """The cells whose probes run uncompiled, and then agree."""
    seen: dict[Cell, list[Outcome]] = defaultdict(list)
    outcomes = run_all([probe.script for probe in probes], apart=table == "forms")
    for (subject, operation, _), outcome in zip(probes, outcomes, strict=True):
        if outcome.traces is not None:
            seen[subject, operation].append(outcome)
    agreed = {cell: all_[0] for cell, all_ in seen.items() if len({o.traces for o in all_}) == 1}
    # What can't be made in compiled code is a finding where it is made, and has no other cells.
    unmade = {
        subject
        for (subject, operation), outcome in agreed.items()
        if operation == "touch" and not outcome.traces
    }
    return {
        (subject, operation): outcome
        for (subject, operation), outcome in agreed.items()
        if operation == "touch" or not (subject in unmade and subject.startswith("new "))
    }


def parameters_of(subjects: Iterable[str]) -> dict[str, str]:
    """Of numpy's functions and methods: those that can be given by position."""
    found = {}
    for subject in subjects:
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            function = functools.reduce(getattr, subject.removeprefix("numpy.").split("."), np)
            listed = inspect.signature(function).parameters.values()  # type: ignore[arg-type]
            names = [each.name for each in listed if each.kind < each.KEYWORD_ONLY]
            starred = [f"*{each.name}" for each in listed if each.kind is each.VAR_POSITIONAL]
            names = [*names[: len(names) - len(starred)], *starred]
            found[subject] = " ".join(names[subject.startswith("ndarray.") :])
    return found
