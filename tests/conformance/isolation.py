"""Observe each case in a process of its own, forked from one where torch is warm.

No case can leave state for the next, so verdicts do not depend on order or on the number
of jobs, and a case that crashes torch costs one cell.
"""

from __future__ import annotations

import gc
import multiprocessing
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from threading import Lock

from tests.conformance.observe import RELEASE, forward_line, observe, run_eagerly
from tests.conformance.record import describe, work_quickly
from tests.conformance.verdicts import CASES, Verdict, modes_for

# Between them these load the parts of Dynamo, export and sympy that are imported lazily.
WARM_UP = ("shape_math/integer_ceil_pad.py", "branch/loop_break_on_confidence.py")
SECONDS_PER_CASE = 600
FORK = multiprocessing.get_context("fork")
FORKING = Lock()  # a child must not inherit the writing end of another child's pipe


class BrokenCase(Exception):
    """The case fails without torch.compile, so it proves nothing."""


def warm_up(modes: set[str]) -> None:
    work_quickly()
    sys.dont_write_bytecode = True
    gc.disable()  # children are short-lived, and a collection would copy every shared page
    for name in WARM_UP:
        for mode in filter(modes.__contains__, modes_for(name, RELEASE, thorough=True)):
            observe(CASES / name, mode)
    gc.freeze()


def report(name: str, modes: list[str], pipe: Connection) -> None:
    signal.alarm(SECONDS_PER_CASE)
    try:
        run_eagerly(CASES / name)
    except Exception as error:
        pipe.send(BrokenCase(describe(error)))
        return
    for mode in modes:
        pipe.send(observe(CASES / name, mode))


def observe_case(name: str, wanted: list[str]) -> dict[str, Verdict] | BrokenCase:
    verdicts: dict[str, Verdict] = {}
    while modes := [mode for mode in wanted if mode not in verdicts]:
        with FORKING:
            reader, writer = FORK.Pipe(duplex=False)
            child = FORK.Process(target=report, args=(name, modes, writer))
            child.start()
            writer.close()
        try:
            for mode in modes:
                verdicts[mode] = reader.recv()
                if isinstance(broken := verdicts[mode], BrokenCase):
                    return broken
        except EOFError:
            with FORKING:
                line = forward_line(CASES / name)
            verdicts[mode] = {"lines": [line], "reason": "process crashed", "raises": True}
        finally:
            child.join()
            reader.close()
    return verdicts


def observe_cases(
    wanted: dict[str, list[str]], jobs: int
) -> Iterator[tuple[str, dict[str, Verdict] | BrokenCase]]:
    """`wanted` holds the modes to run, by case."""
    warm_up({mode for modes in wanted.values() for mode in modes})
    with ThreadPoolExecutor(jobs) as pool:
        yield from zip(wanted, pool.map(observe_case, wanted, wanted.values()), strict=True)
