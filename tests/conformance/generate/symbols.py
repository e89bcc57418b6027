"""Find what each call does with a symbol: keeps it, pins it, or breaks the graph.

The symbol is a number argument, or else the sizes of the tensors.
"""

from __future__ import annotations

import ast
import collections
import contextlib
import itertools
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._dynamo.utils import counters
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from dynlint.torchdb.sizes import shape_rule
from tests.conformance.generate.api_probes import api_probes
from tests.conformance.generate.traceable import distribution_probes
from tests.conformance.observe import quiet
from tests.conformance.tables.probes import Probe, argument_probes
from tests.conformance.tables.tracing import inputs, load

CRASH_WITHOUT_DATA = (".apply_", ".map_", ".map2_")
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


def on_fake_tensors(probe: Probe, is_symbolic: bool) -> str:
    model, sizes = load(probe, "result"), ShapeEnv()
    module = sys.modules["probe"]
    mode = FakeTensorMode(allow_non_fake_inputs=True, shape_env=sizes)

    def faked(tensors: tuple[torch.Tensor, ...]) -> list[torch.Tensor]:
        return [mode.from_tensor(each, static_shapes=not is_symbolic) for each in tensors]

    given = faked(inputs())
    vars(module)["given"] = faked(vars(module).get("given", ()))
    try:
        with mode, enable_python_dispatcher():
            model(*given)
    except Exception:
        return "broken"
    return "pinned" if any(each.is_number for each in sizes.replacements.values()) else "kept"


def with_varying_axes(probes: list[Probe]) -> set[str]:
    """Only the calls that keep their tensors' sizes in none of their probes are listed."""
    torch.distributions.Distribution.set_default_validate_args(False)
    found: dict[str, set[str]] = collections.defaultdict(set)
    for probe in (each for each in probes if not each.subject.endswith(CRASH_WITHOUT_DATA)):
        with contextlib.suppress(Exception):  # a probe that this release can't set up
            if on_fake_tensors(probe, is_symbolic=False) == "kept":
                found[probe.subject].add(on_fake_tensors(probe, is_symbolic=True))
    worst = {name: max(seen) for name, seen in found.items() if seen and "kept" not in seen}
    return {f"axes-{outcome}.{name}" for name, outcome in worst.items()}


@quiet()
def find_outcomes(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    probes = [each for each in argument_probes() if is_wanted(f"int-kept.{each.subject}")]
    list(map(names_for, probes[:1]))  # so that no child has to import what torch loads lazily
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        names = {name for found in pool.imap(names_for, probes, 40) for name in found}
    calls = [p for p in (*api_probes(), *distribution_probes()) if not shape_rule(p.subject)]
    return names | with_varying_axes([p for p in calls if is_wanted(f"axes-kept.{p.subject}")]), {}
