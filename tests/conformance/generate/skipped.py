"""Find the functions that the installed Dynamo refuses to enter, whatever their arguments."""

from __future__ import annotations

import contextlib
import importlib
import inspect
from collections.abc import Callable, Iterator

import torch
from torch._dynamo import trace_rules
from torch._dynamo.variables import SkipFunctionVariable

from tests.conformance.record import describe, work_quickly

OF_TORCH = """
accelerator amp autograd autograd.graph autograd.profiler backends.cuda backends.cudnn backends.mkl
backends.mkldnn backends.mps compiler cpu cuda cuda.memory cuda.nvtx cuda.profiler cuda.random
distributed distributed.rpc fx hub jit mps onnx overrides profiler profiler.itt random serialization
testing utils.checkpoint utils.data utils.dlpack xpu
"""
OF_PYTHON = """
atexit base64 binascii faulthandler gc getpass glob gzip hashlib importlib importlib.util inspect
locale multiprocessing os os.path pickle platform resource secrets select shutil signal socket
subprocess sys tempfile threading time traceback tracemalloc unicodedata uuid zlib
"""


def skipped_functions() -> Iterator[tuple[str, Callable[..., object]]]:
    for name in ("torch", *(f"torch.{each}" for each in OF_TORCH.split()), *OF_PYTHON.split()):
        with contextlib.suppress(ImportError):
            for member, function in vars(importlib.import_module(name)).items():
                is_public = inspect.isroutine(function) and not member.startswith("_")
                is_own = not str(getattr(function, "__module__", "")).startswith(
                    ("typing", "functools", "contextlib", "dataclasses", "collections")
                )
                if is_public and is_own and trace_rules.lookup(function) is SkipFunctionVariable:
                    yield f"{name}.{member}", function


def find_skipped(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    """Dynamo's own rules name them, and a trace confirms each. None of them is ever run."""
    work_quickly()
    found, reasons = set(), {}
    for name, function in skipped_functions():
        if is_wanted(name):
            reasons[name] = _refusal(function)
            found |= {name} if "call function marked as skipped" in reasons[name] else set()
    return found, reasons


def _refusal(function: Callable[..., object]) -> str:
    def never_run(graph: object, inputs: object) -> object:
        raise RuntimeError("it traces")

    torch.compiler.reset()
    try:
        torch.compile(lambda x: (x + 1, function()), fullgraph=True, backend=never_run)(
            torch.ones(2)
        )
    except Exception as error:
        return describe(error)
    return ""
