"""Put one probe in a `forward`, and see whether the installed torch traces it."""

from __future__ import annotations

import contextlib
import importlib
import random
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch._dynamo import config

from tests.conformance.record import Break, describe, recording
from tests.conformance.tables.claims import FLAGS
from tests.conformance.tables.probes import Probe

MODEL = """
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(self, x, v, i, m, image, zero):
        x = x * 2
        {statement}
        return {returned}
"""


class StopAtFirst(list[Break]):
    """After a break Dynamo compiles the callee's frames one by one: slow, and nothing new."""

    def append(self, found: Break) -> None:
        super().append(found)
        config.disable = True


def inputs() -> tuple[torch.Tensor, ...]:
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    x = torch.rand(4, 4) + torch.eye(4)
    i = torch.tensor([1, 0, 2, 1])
    return x, torch.rand(4), i, x > 0.5, torch.rand(2, 4, 6, 6), torch.zeros(3, dtype=torch.long)


def import_prefixes(dotted: str, scope: dict[str, Any]) -> None:
    parts = dotted.split(".")
    with contextlib.suppress(ImportError):
        for count in range(1, len(parts)):
            importlib.import_module(".".join(parts[:count]))
            scope[parts[0]] = sys.modules[parts[0]]


def load(probe: Probe, returned: str) -> Any:
    """Build the model afresh, so that no mode sees what an earlier one left."""
    module = sys.modules["probe"] = ModuleType("probe")
    scope = vars(module)
    scope.update(np=np, torch=torch, nn=torch.nn, F=torch.nn.functional, D=torch.distributions)
    import_prefixes(probe.module, scope)
    source = probe.setup + MODEL.format(statement=probe.statement, returned=returned)
    exec(compile(source, "probe.py", "exec"), scope)
    return scope["Model"]()


def what_to_return(probe: Probe) -> str:
    """Run eagerly, which raises if the probe can't run, and choose how to use its result.

    A plain value or an iterator is used, since Dynamo puts off some breaks until then. Other
    objects are dropped, since they could fail as an output although the call itself traced.
    """
    result = load(probe, "result")(*inputs())
    if type(result) in (int, float) and abs(result) < 2**53:  # a fresh seed would overflow
        return "x + result"
    if type(result) in (bool, str):
        return "x + 1 if result else x - 1"
    if isinstance(result, Iterator) and next(result, None) is not None:
        return "x + len([next(iter(result))])"
    parts = result if type(result) in (tuple, list) else [result]
    plain = all(
        type(part) is torch.Tensor and part.layout == torch.strided and not part.is_nested
        for part in parts
    )
    return "x + 1, result" if parts and plain else "x + 1"


def harm(probe: Probe, returned: str, mode: str) -> str:
    """Torch's words for the first break or error; empty when the probe traces."""
    model = load(probe, returned)
    flags = {flag: True for alone, flag in FLAGS.items() if mode in (alone, "capture")}
    with recording() as seen, config.patch(disable=False, **flags):
        if mode not in ("fullgraph", "export"):
            seen.breaks = StopAtFirst()
        try:
            if mode == "export":
                torch.export.export(model, inputs())
                return ""
            dynamic = True if mode == "dynamic" else None
            fullgraph = mode == "fullgraph"
            torch.compile(model, backend="eager", fullgraph=fullgraph, dynamic=dynamic)(*inputs())
        except Exception as error:
            return describe(error)
    return seen.breaks[0].reason if seen.breaks and mode != "fullgraph" else ""
