"""Run many probes cheaply: torch is warmed once, then one forked child serves each setup."""

from __future__ import annotations

import gc
import itertools
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple

from tests.conformance.record import describe, work_quickly
from tests.conformance.tables.probes import Probe
from tests.conformance.tables.tracing import harm, what_to_return

FORK = multiprocessing.get_context("fork")
SECONDS_PER_RUN = 120
RUNS_PER_CHILD = 150  # children never collect garbage
WARM_UP = Probe("", "result = x.nonzero().sum().item() + np.ones(2)[0]", "", "", "")

Run = tuple[Probe, str]
"""A probe and a mode."""


class Outcome(NamedTuple):
    harmed: bool | None
    """None when the probe fails eagerly, as where this release lacks the API."""
    reason: str


def warm_up(modes: set[str]) -> None:
    """Load the parts of torch that are imported lazily, so that no child has to."""
    work_quickly()
    for mode in modes:
        harm(WARM_UP._replace(statement="result = x.nonzero()"), "result", mode)
    harm(WARM_UP, "x", "compile")
    gc.freeze()


def serve(runs: Sequence[Run], pipe: Connection, folder: str) -> None:
    gc.disable()
    os.chdir(folder)
    sink = os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 1)
    os.dup2(sink, 2)
    for probe, mode in runs:
        signal.alarm(SECONDS_PER_RUN)
        try:
            returned = what_to_return(probe)
        except Exception as error:
            pipe.send(Outcome(None, describe(error)))
            continue
        reason = harm(probe, returned, mode)
        pipe.send(Outcome(bool(reason), reason))


def in_child(runs: Sequence[Run]) -> list[Outcome]:
    """Outcomes of the leading runs: all of them, or up to one that takes the child down."""
    outcomes = []
    reader, writer = FORK.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder, reader:
        child = FORK.Process(target=serve, args=(runs, writer, folder))
        child.start()
        writer.close()
        try:
            while len(outcomes) < len(runs):
                outcomes.append(reader.recv())
        except EOFError:
            outcomes.append(Outcome(True, "the process crashed or hung"))
        child.join()
    return outcomes


def sweep(runs: Sequence[Run], apart: bool = True) -> Iterator[tuple[Run, Outcome]]:
    """Without `apart`, setups share a child: for probes that leave no state behind."""
    warm_up({mode for _, mode in runs})
    for _, group in itertools.groupby(runs, key=lambda run: apart and run[0].setup):
        waiting = list(group)
        while waiting:
            outcomes = in_child(waiting[:RUNS_PER_CHILD])
            yield from zip(waiting, outcomes, strict=False)
            del waiting[: len(outcomes)]
