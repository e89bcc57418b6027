"""Find what each number argument does with a symbol: keeps it, pins it, or breaks the graph."""

from __future__ import annotations

import ast
import contextlib
import itertools
import multiprocessing
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch._dynamo.utils import counters

from tests.conformance.tables.probes import Probe, argument_probes
from tests.conformance.tables.tracing import inputs

MODEL = """
class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        for name, tensor in zip("x v i m image zero".split(), inputs()):
            self.register_buffer(name, tensor)

    def forward(self, number):
        x, v, i, m, image = self.x * 2, self.v, self.i, self.m, self.image
        number = number.shape[0] - OFFSET if isinstance(number, torch.Tensor) else number
        {statement}
        return result
"""
OFFSET = 2
"""Export is given the number as a size, and sizes of 0 and 1 are never symbols."""


def build(statement: str) -> Any:
    scope = {"torch": torch, "np": np, "F": torch.nn.functional, "inputs": inputs, "OFFSET": OFFSET}
    exec(MODEL.format(statement=statement), scope)
    return scope["Model"]()


def accepted(model: Any, numbers: list[float]) -> list[float]:
    found = []
    for number in dict.fromkeys(numbers):
        try:
            model(number)
        except Exception:
            continue
        found.append(number)
    return found[:4]


def under_compile(model: Any, numbers: list[float]) -> str:
    """A guard that only parts small numbers from large ones is no pin, so several are tried."""
    torch._dynamo.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    for number in numbers:
        graphs = counters["stats"]["unique_graphs"]
        try:
            compiled(number)
        except Exception:
            return "broken"
        if counters["stats"]["unique_graphs"] == graphs:
            return "kept"
    return "pinned"


def under_export(model: Any, numbers: list[float]) -> str:
    sizes = [torch.ones(int(each) + OFFSET) for each in numbers]
    for example, other in itertools.pairwise(sizes):
        with contextlib.suppress(Exception):
            shapes = ({0: torch.export.Dim.AUTO},)
            torch.export.export(model, (example,), dynamic_shapes=shapes).module()(other)
            return "kept"
    return "pinned"


def outcomes(probe: Probe) -> Iterator[str]:
    made, _, statement = probe.statement.partition("; ")
    usual, model = ast.literal_eval(made.rpartition("+ ")[2]), build(statement)
    whole = max(int(usual), 2)
    if len(ints := accepted(model, [*range(whole, whole + 4), 2 * whole, whole - 1, 1, 0])) > 1:
        yield f"int-{under_compile(model, ints)}"
        yield f"export-{under_export(model, ints)}"
    if type(usual) is float and len(floats := accepted(model, [usual, usual * 0.75])) > 1:
        yield f"float-{under_compile(model, floats)}"


def names_for(probe: Probe) -> list[str]:
    return [f"{outcome}.{probe.subject.replace(' ', '.')}" for outcome in outcomes(probe)]


def find_outcomes(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    probes = [each for each in argument_probes() if is_wanted(f"int-kept.{each.subject}")]
    names_for(probes[0])  # so that no child has to import what torch loads lazily
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        return {name for found in pool.imap(names_for, probes, 40) for name in found}, {}
