"""Write what a user would see when the conformance cases meet the installed torch.

    python generate_logs.py CASES OUT < jobs.txt

Each line of standard input is `CASE FORM`, such as `branch/if_mean.py explain`, and gives
`OUT/branch/if_mean.explain.log`. Needs torch, but not dynlint.
"""

from __future__ import annotations

import contextlib
import importlib.util
import multiprocessing
import os
import random
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
import torch
import torch._dynamo


def fullgraph(case: ModuleType) -> None:
    torch.compile(case.Model(), backend="eager", fullgraph=True)(*case.inputs())


def graph_breaks(case: ModuleType) -> None:
    torch._logging.set_logs(graph_breaks=True)
    torch.compile(case.Model(), backend="eager")(*case.inputs())


def explain(case: ModuleType) -> None:
    print(torch._dynamo.explain(case.Model())(*case.inputs()))


def export(case: ModuleType) -> None:
    torch.export.export(case.Model(), case.inputs())


def recompiles(case: ModuleType) -> None:
    torch._logging.set_logs(recompiles=True)
    compiled = torch.compile(case.Model(), backend="eager")
    for _ in range(3):
        compiled(*case.inputs())


FORMS = {form.__name__: form for form in (fullgraph, graph_breaks, explain, export, recompiles)}


def load(path: Path) -> ModuleType:
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    name = f"case_{path.parent.name}_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    case = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(case)
    return case


@contextlib.contextmanager
def output_to(log: Path) -> Iterator[None]:
    """Redirect the descriptors, because torch's log handlers keep their own streams."""
    saved = {number: os.dup(number) for number in (1, 2)}
    with log.open("wb") as sink:
        for number in saved:
            os.dup2(sink.fileno(), number)
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            for number, copy in saved.items():
                os.dup2(copy, number)
                os.close(copy)


def write_log(path: Path, form: str, log: Path) -> None:
    torch._dynamo.reset()
    torch._logging.set_logs()
    log.parent.mkdir(parents=True, exist_ok=True)
    with output_to(log):
        try:
            FORMS[form](load(path))
        except Exception:
            traceback.print_exc()


def main() -> None:
    cases, out = (Path(argument).resolve() for argument in sys.argv[1:])
    sys.dont_write_bytecode = True
    fork = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(1, fork)
    for name, form in [line.split() for line in sys.stdin]:
        log = (out / name).with_suffix(f".{form}.log")
        try:
            pool.submit(write_log, cases / name, form, log).result()
        except BrokenProcessPool:  # a few cases crash some releases
            pool = ProcessPoolExecutor(1, fork)
    pool.shutdown()


if __name__ == "__main__":
    main()
