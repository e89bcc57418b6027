"""Run each program of a batch under the installed torch, and record whether it gets to its end.

    python -m evaluation.record.programs BATCH... [--backend NAME] [--check [KIND...]]

A batch holds KIND/NAME.py. Each program runs twice, each time in a process of its own: uncompiled,
which must succeed, and as written. A compile call that names no backend gets `--backend`, so that
the backward pass is traced as the default backend traces it. `--check` writes nothing, and fails if
an outcome differs from the record, in the kinds that it names or else in any.
"""

from __future__ import annotations

import argparse
import gc
import json
import multiprocessing
import random
import runpy
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch._dynamo import exc
from torch._inductor import config as inductor

from tests.conformance.observe import error_line, quiet
from tests.conformance.record import describe, recording, work_quickly

SECONDS = 300
Outcome = dict[str, Any]
REFUSALS = (exc.Unsupported, exc.UserError, exc.TorchRuntimeError, exc.UncapturedHigherOrderOpError)


def failure(error: Exception, program: Path) -> Outcome:
    """Torch names the failing line only if tracing refused it, so only then is there a row."""
    reason = describe(error).replace(str(program), program.name).partition(" 0x")[0]
    outcome = {"passed": False, "reason": reason.partition(" filename:")[0]}
    is_later = any(each in reason.lower() for each in ("backend compiler", "recompile"))
    if isinstance(error, REFUSALS) and not is_later and (row := error_line(error, program)):
        outcome |= {"row": row, "stage": "dynamo"}
    return outcome


def run(program: Path, backend: str | None, pipe: Connection) -> None:
    """With no backend, the program's own compile calls do nothing, and its exports only run."""
    real = torch.compile

    def compile_(model: Any = None, **options: Any) -> Any:
        if str(program) not in (sys._getframe(depth).f_code.co_filename for depth in (1, 2)):
            return real(model, **options)
        if backend is None:
            return (lambda function: function) if model is None else model
        return real(model, **{"backend": backend, **options})

    if backend is None:
        torch.export.export = lambda model, args, kwargs=None, **_: model(*args, **kwargs or {})
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    try:
        with quiet(), recording(), mock.patch.object(torch, "compile", compile_):
            runpy.run_path(str(program), run_name="__main__")
    except Exception as error:
        pipe.send(failure(error, program))
    else:
        pipe.send({"passed": True})


def outcome_of(program: Path, backend: str | None) -> Outcome:
    fork = multiprocessing.get_context("fork")
    reader, writer = fork.Pipe(duplex=False)
    child = fork.Process(target=run, args=(program, backend, writer))
    child.start()
    writer.close()
    try:
        return reader.recv() if reader.poll(SECONDS) else {"passed": False, "reason": "no end"}
    except EOFError:
        return {"passed": False, "reason": "the process died"}
    finally:
        child.kill()
        child.join()


def warm_up(backend: str) -> None:
    work_quickly()
    sys.dont_write_bytecode = True
    inductor.compile_threads = 1  # its pool of threads would be dead in a forked child
    layer = torch.nn.Linear(2, 2)
    torch.compile(lambda x: layer(x).relu(), backend=backend)(torch.ones(2, 2)).sum().backward()
    torch.optim.SGD(layer.parameters()).step()
    torch._dynamo.reset()
    gc.freeze()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("batches", nargs="+", type=Path)
    parser.add_argument("--backend", default="aot_eager")
    parser.add_argument("--check", nargs="*", metavar="KIND")
    options = parser.parse_args()
    is_check = options.check is not None
    warm_up(options.backend)
    faults = 0
    for batch in (each.resolve() for each in options.batches):
        record, outcomes = batch / "recorded.json", {}
        stored = json.loads(record.read_text()) if is_check else {}
        for program in sorted(batch.glob("*/*.py")):
            name = program.relative_to(batch).as_posix()
            if options.check and program.parent.name not in options.check:
                continue
            if not is_check and not (eager := outcome_of(program, None))["passed"]:
                print(f"{name} fails uncompiled: {eager['reason']}")
                faults += 1
                continue
            outcomes[name] = outcome_of(program, options.backend)
            if is_check and outcomes[name]["passed"] != stored[name]["passed"]:
                print(f"{batch.name}/{name} differs from its record: {outcomes[name]}")
                faults += 1
        if not is_check:
            rows = [f" {json.dumps(name)}: {json.dumps(each)}" for name, each in outcomes.items()]
            record.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
