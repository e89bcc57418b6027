"""Run one case under the installed torch, in one mode, and give its verdict.

A case is a file defining `Model`, `inputs()` and optionally `other_inputs()` with
different sizes. Random number generators are seeded before each mode.
"""

from __future__ import annotations

import contextlib
import importlib.util
import io
import random
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch._dynamo import config, convert_frame

from tests.conformance.record import Line, Recording, describe, first_cause, recording
from tests.conformance.varying import Exporter, named_axes, to_onnx, to_program, try_other_sizes
from tests.conformance.verdicts import EXPORT_DYNAMIC, ONNX, VARYING, Verdict, release_order

RELEASE = ".".join(torch.__version__.split(".")[:2])
CALLS = 3
FOLDERS = re.compile(r"(?<![\w.])(?:/[\w.+-]+){2,}/")


def count_recompiles(compiled: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> Verdict:
    calls_that_compiled: Counter[CodeType] = Counter()
    with mock.patch.object(convert_frame, "_compile", wraps=convert_frame._compile) as spy:
        for arguments in calls:
            compiled(*arguments)
            calls_that_compiled.update({call.args[0] for call in spy.call_args_list})
            spy.reset_mock()
    recompiles = max(calls_that_compiled.values(), default=1) - 1
    return {"recompiles": recompiles} if recompiles else {}


def run_compile(case: ModuleType, model: torch.nn.Module) -> Verdict:
    compiled = torch.compile(model, backend="eager")
    return count_recompiles(compiled, [case.inputs() for _ in range(CALLS)])


def run_fullgraph(case: ModuleType, model: torch.nn.Module) -> None:
    torch.compile(model, backend="eager", fullgraph=True)(*case.inputs())


def run_dynamic(case: ModuleType, model: torch.nn.Module) -> Verdict:
    compiled = torch.compile(model, backend="eager", dynamic=True)
    return count_recompiles(compiled, [case.inputs(), getattr(case, "other_inputs", case.inputs)()])


def run_capture(case: ModuleType, model: torch.nn.Module) -> None:
    with config.patch(capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True):
        torch.compile(model, backend="eager")(*case.inputs())


def run_export(case: ModuleType, model: torch.nn.Module) -> None:
    torch.export.export(model, case.inputs())


def run_varying(export: Exporter, case: ModuleType, _: torch.nn.Module) -> Verdict:
    return try_other_sizes(export, case, lambda: load(Path(case.__file__)).Model())


RUNNERS: dict[str, Callable[[ModuleType, torch.nn.Module], Verdict | None]] = {
    "compile": run_compile,
    "fullgraph": run_fullgraph,
    "dynamic": run_dynamic,
    "capture": run_capture,
    "export": run_export,
    EXPORT_DYNAMIC: partial(run_varying, to_program),
    ONNX: partial(run_varying, to_onnx),
}
ALL_OR_NOTHING = {"fullgraph", "export", *VARYING}


def load(path: Path) -> ModuleType:
    """Import the case afresh, so that no state survives from an earlier mode."""
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    name = f"case_{path.parent.name}_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    case = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(case)
    return case


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    sink = io.StringIO()
    with contextlib.redirect_stdout(sink), contextlib.redirect_stderr(sink):
        yield


def deepest(stack: Iterable[Line], path: Path) -> int | None:
    return next((line for file, line in reversed(list(stack)) if file == str(path)), None)


def error_line(error: BaseException, path: Path) -> int | None:
    """Ask the recorder, then Dynamo's own user stack, then the Python traceback."""
    found = None
    cause: BaseException | None = error
    while cause is not None:  # the first cause holds the deepest frame
        frames = getattr(cause, "real_stack", None) or traceback.extract_tb(cause.__traceback__)
        stack = getattr(cause, "recorded_stack", None) or [(f.filename, f.lineno) for f in frames]
        found = deepest(stack, path) or found
        cause = cause.__context__
    return found


def forward_line(path: Path) -> int:
    return int(load(path).Model.forward.__code__.co_firstlineno)


def without_folders(reason: str) -> str:
    return FOLDERS.sub("", reason)


def best_recording() -> contextlib.AbstractContextManager[Recording]:
    if release_order(RELEASE) >= (2, 4):
        return recording()
    torch._dynamo.reset()
    return contextlib.nullcontext(Recording())


@quiet()
def observe(path: Path, mode: str) -> Verdict:
    case = load(path)
    model = case.Model()
    found: list[tuple[int | None, str]] = []
    extra: Verdict = {}
    with best_recording() as seen:
        try:
            extra = RUNNERS[mode](case, model) or {}
        except Exception as error:
            # The ONNX exporter's own message only names the step that failed.
            cause = first_cause(error) if mode == ONNX else error
            found.append((error_line(error, path), describe(cause)))
            if mode not in ALL_OR_NOTHING:
                extra = {"raises": True}
    if mode in VARYING:
        extra["axes"] = named_axes(case)
    if mode not in ALL_OR_NOTHING:
        found += [(deepest(each.stack, path), each.reason) for each in seen.breaks]
    if "reason" in extra:
        extra["reason"] = without_folders(extra["reason"])
    if not found:
        return {"lines": [], **extra}
    located = [(line, reason) for line, reason in found if line]
    if not located:
        located = [(forward_line(path), found[0][1])]
    lines = sorted({line for line, _ in located})
    return {"lines": lines, "reason": without_folders(located[0][1]), **extra}


@quiet()
def run_eagerly(path: Path) -> None:
    case = load(path)
    model = case.Model()
    for make in (case.inputs, case.inputs, getattr(case, "other_inputs", case.inputs)):
        model(*make())
