"""Export a case once with the sizes that vary left free, and try it on the other inputs."""

from __future__ import annotations

import contextlib
import inspect
import random
import traceback
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_leaves

from tests.conformance.record import describe
from tests.conformance.verdicts import Verdict

Inputs = tuple[torch.Tensor, ...]
Exporter = Callable[[torch.nn.Module, Inputs, Any], Callable[..., Any]]
Guard = tuple[int, str]
"""A line of the case, and what torch assumed of the sizes there."""


def to_program(model: torch.nn.Module, inputs: Inputs, sizes: Any) -> Callable[..., Any]:
    return torch.export.export(model, inputs, dynamic_shapes=sizes).module()


def to_onnx(model: torch.nn.Module, inputs: Inputs, sizes: Any) -> Callable[..., Any]:
    """Calling the result runs the file under onnxruntime."""
    return torch.onnx.export(model, inputs, dynamic_shapes=sizes, dynamo=True, verbose=False)


def varying_axes(first: Inputs, second: Inputs) -> list[list[int]]:
    return [
        [axis for axis in range(a.ndim) if a.shape[axis] != b.shape[axis]]
        for a, b in zip(first, second, strict=True)
    ]


def named_axes(case: ModuleType) -> list[str]:
    """As `--dynamic-axes` takes them."""
    _, *names = inspect.signature(case.Model.forward).parameters
    axes = varying_axes(case.inputs(), case.other_inputs())
    return [f"{n}:{','.join(map(str, each))}" for n, each in zip(names, axes, strict=False) if each]


@contextlib.contextmanager
def guards_in(case: ModuleType) -> Iterator[list[Guard]]:
    guards: list[Guard] = []
    evaluate = ShapeEnv.evaluate_expr

    def watched(self: ShapeEnv, question: Any, *args: Any, **kwargs: Any) -> Any:
        answer = evaluate(self, question, *args, **kwargs)
        frames = traceback.walk_stack(inspect.currentframe())
        if row := next((row for f, row in frames if f.f_code.co_filename == case.__file__), None):
            guards.append((row, f"{question} is {answer}"))
        return answer

    with mock.patch.object(ShapeEnv, "evaluate_expr", watched):
        yield guards


def seeded(function: Callable[..., Any], inputs: Inputs, seed: int) -> list[torch.Tensor]:
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
    results = tree_leaves(function(*(each.clone() for each in inputs)))
    return [torch.as_tensor(each) for each in results if each is not None]


def runs(program: Callable[..., Any], inputs: Inputs) -> bool:
    try:
        seeded(program, inputs, 0)
    except Exception:
        return False
    return True


def difference(got: list[torch.Tensor], wanted: list[torch.Tensor]) -> str:
    if [each.shape for each in got] != [each.shape for each in wanted]:
        return "shapes"
    is_close = (
        torch.allclose(a.to(b.dtype), b, rtol=1e-3, atol=1e-4, equal_nan=True)
        for a, b in zip(got, wanted, strict=True)
    )
    return "" if all(is_close) else "values"


def try_other_sizes(export: Exporter, case: ModuleType, fresh: Callable[[], Any]) -> Verdict:
    """Raises if the export fails. `fresh` builds the same model anew, with none of its state."""
    first, second = case.inputs(), case.other_inputs()
    sizes = tuple(
        dict.fromkeys(axes, torch.export.Dim.AUTO) for axes in varying_axes(first, second)
    )
    with guards_in(case) as assumed:
        program = export(fresh(), first, sizes)
    wanted = seeded(fresh(), second, 0)
    is_random = difference(seeded(fresh(), second, 1), wanted)
    try:
        wrong = difference(seeded(program, second, 0), wanted)
    except Exception as error:
        verdict: Verdict = {"pinned": True, "reason": describe(error)}
        if not runs(program, first):  # as where onnxruntime lacks a kernel: no matter of sizes
            return {"raises": True, "reason": verdict["reason"]}
    else:
        if wrong in ("", is_random) or is_random == "shapes":
            return {}
        verdict = {"pinned": True, "silently_wrong": wrong}
    with guards_in(case) as assumed_instead, contextlib.suppress(Exception):
        to_program(fresh(), second, sizes)
    rows = [guard[0] for guard in assumed if guard not in assumed_instead]
    return {**verdict, "pinned_at": rows[0]} if rows else verdict
