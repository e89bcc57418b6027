"""Run a package's modules under torch.compile and write the labels of its statements."""

from __future__ import annotations

import argparse
import importlib
import importlib.metadata
import json
import logging
import multiprocessing
import random
import signal
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tests.conformance.label import label_runs
from tests.conformance.observe import observe, quiet, without_folders
from tests.conformance.record import Break, Recording, describe, recording
from tests.conformance.verdicts import CASES

Build = Callable[[], torch.nn.Module]
Call = Callable[[Callable[..., Any]], object]

SECONDS_PER_RUN = 180

# Global, so that forked children find their run by name: lambdas cannot be pickled.
RUNS: dict[str, tuple[Build, Call, bool]] = {}


def run(name: str, build: Build, call: Call, phases: str = "train") -> None:
    """Register a module: `call(module)` runs it once, in each of the `phases`."""
    for phase in phases.split():
        RUNS[f"{name}/{phase}"] = (build, call, phase == "train")


def prepared(name: str) -> torch.nn.Module:
    build, _, training = RUNS[name]
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    return build().train(training)


@quiet()
def record_run(name: str) -> Recording:
    signal.alarm(SECONDS_PER_RUN)
    call = RUNS[name][1]
    call(prepared(name))  # a run that fails eagerly proves nothing
    model = prepared(name)
    with recording() as seen:
        call(torch.compile(model, backend="eager"))
    seen.breaks = [Break(each.stack, without_folders(each.reason)) for each in seen.breaks]
    return seen


def record_package(distribution: str, import_name: str, folder: Path) -> int:
    parser = argparse.ArgumentParser(description=f"Record {distribution} and write its labels.")
    parser.add_argument("--eager", action="store_true", help="only check that each run works")
    eager = parser.parse_args().eager
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    observe(CASES / "branch/if_mean.py", "compile")  # load Dynamo once, before forking
    recorded: dict[str, Recording] = {}
    failures = 0
    for name, (_, call, _) in RUNS.items():
        try:
            if eager:
                call(prepared(name))
                continue
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
                recorded[name] = child.submit(record_run, name).result()
        except Exception as error:
            print(f"{name}: left out: {describe(error)}", flush=True)
            failures += 1
    print(f"{len(RUNS) - failures} of {len(RUNS)} runs succeeded")
    if recorded:
        site = Path(importlib.import_module(import_name).__path__[0]).parent
        version = importlib.metadata.version(distribution).partition("+")[0]
        document = {
            "requirement": f"{distribution}=={version}",
            "import_name": import_name,
            "runs": sorted(recorded),
            "files": label_runs(recorded.values(), site, import_name),
        }
        text = json.dumps(document, separators=(",", ":"))
        (folder / f"{import_name}.json").write_text(text + "\n", encoding="utf-8")
    return int(bool(failures))
