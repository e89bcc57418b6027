"""Run probes under the installed torch, many to each forked process."""

from __future__ import annotations

import gc
import itertools
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from types import FrameType, ModuleType
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch

from tests.conformance.matrix.scripts import compiled, script
from tests.conformance.record import describe, work_quickly

FORK = multiprocessing.get_context("fork")
SECONDS_PER_RUN = 120
RUNS_PER_CHILD = 200  # children never collect garbage
_FILE = "probe.py"
_NUMBERS = itertools.count()
_PLAIN = (int, float, complex, bool, str, bytes, type(None), np.number)


class Outcome(NamedTuple):
    traces: bool | None
    """None when the program fails without torch.compile too, and so proves nothing."""
    reason: str = ""
    result: str = ""
    """What its variable `result` held: "plain" data, a "tensor", the "same" kind as `v`, or ""."""


def _execute(source: str) -> None:
    name = f"probe{next(_NUMBERS)}"  # torch 2.8 remembers a module by its name
    module = sys.modules[name] = ModuleType(name)
    torch.manual_seed(0)
    exec(compile(source, _FILE, "exec", dont_inherit=True), vars(module))


def _sort_of(result: object, operand: object) -> str:
    if type(result) in (tuple, list, torch.Size):
        assert isinstance(result, Sequence)
        return "plain" if all(_sort_of(each, operand) == "plain" for each in result) else ""
    if isinstance(result, _PLAIN):
        return "plain"
    if type(result) is torch.Tensor:
        return "tensor"
    return "same" if type(result) is type(operand) else ""


def _cond(test: Any, one: Any, other: Any, operands: Any) -> Any:
    """Torch's own compiles its branches even in uncompiled code, as `while_loop` does."""
    return [other(*operands), one(*operands)][bool(test)]


def _while_loop(test: Any, body: Any, carried: Any) -> Any:
    while test(*carried):
        carried = body(*carried)
    return carried


def _run_eagerly(source: str) -> str:
    variables: dict[str, Any] = {}

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code.co_filename == _FILE and "result" in frame.f_locals:
            variables.update(frame.f_locals)

    with mock.patch.multiple(torch, compile=lambda f, **_: f, cond=_cond, while_loop=_while_loop):
        sys.setprofile(watch if "result" in source else None)
        try:
            _execute(source)
        finally:
            sys.setprofile(None)
    return _sort_of(variables["result"], variables.get("v")) if variables else ""


def run(source: str) -> Outcome:
    try:
        result = _run_eagerly(source)
    except Exception as error:
        return Outcome(None, describe(error))
    torch.compiler.reset()
    try:
        _execute(source)
    except Exception as error:
        return Outcome(False, describe(error), result)
    return Outcome(True, "", result)


def _serve(sources: Sequence[str], pipe: Connection) -> None:
    gc.disable()
    sink = os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 1)
    os.dup2(sink, 2)
    for source in sources:
        signal.alarm(SECONDS_PER_RUN)
        pipe.send(run(source))


def _in_child(sources: Sequence[str]) -> list[Outcome]:
    """Outcomes of the leading programs: all of them, or up to one that takes the child down."""
    outcomes = []
    reader, writer = FORK.Pipe(duplex=False)
    with reader:
        child = FORK.Process(target=_serve, args=(sources, writer))
        child.start()
        writer.close()
        try:
            while len(outcomes) < len(sources):
                outcomes.append(reader.recv())
        except EOFError:
            outcomes.append(Outcome(None, "the process crashed or hung"))
        child.join()
    return outcomes


def run_all(sources: Sequence[str], apart: bool = False) -> Iterator[Outcome]:
    """With `apart`, each has a process of its own: for programs that change torch's state."""
    work_quickly()
    # No child then pays for torch's lazy imports. In a CUDA build, a backward pass here would start
    # threads, and make every child's backward pass fail.
    for backend in ("eager", "aot_eager"):
        step = "def step(x): return x.relu() + np.ones(1)[0]"
        run(script(step, compiled("step", backend), "compiled(torch.ones(2))"))
    gc.freeze()
    done = 0
    while done < len(sources):
        outcomes = _in_child(sources[done : done + (1 if apart else RUNS_PER_CHILD)])
        done += len(outcomes)
        yield from outcomes
