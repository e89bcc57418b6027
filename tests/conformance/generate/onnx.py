"""Find the names that the installed ONNX exporter can't translate.

The exporter's registry and decompositions only sort the probes: a suspect is exported alone, and
the others in batches, which are halved when they fail. So every answer comes from a real export.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from unittest import mock

import torch
import torchvision  # noqa: F401  (the registry takes in its operators only once it is loaded)
from torch.onnx._internal.exporter import _errors, _fx_passes, _registration
from torch.utils._pytree import tree_leaves

from dynlint.torchdb.traceable import is_known_to_trace
from tests.conformance.generate.api_probes import api_probes
from tests.conformance.generate.traceable import KNOWN_PROBES, distribution_probes
from tests.conformance.observe import quiet
from tests.conformance.record import describe, first_cause, work_quickly
from tests.conformance.tables.disagreements import MINOR
from tests.conformance.tables.probes import Probe, call_probes
from tests.conformance.tables.tracing import inputs, load

BATCH = 24


class Together(torch.nn.Module):
    def __init__(self, probes: Sequence[Probe]) -> None:
        super().__init__()
        self.parts = torch.nn.ModuleList(load(probe, "result") for probe in probes)

    def forward(self, *given: torch.Tensor) -> list[torch.Tensor]:
        results = tree_leaves([part(*given) for part in self.parts])
        return [each for each in results if isinstance(each, torch.Tensor)]


def suspects(probes: Sequence[Probe], registry: _registration.ONNXRegistry) -> set[Probe]:
    """The probes that leave an operator which the registry lacks, once decomposed."""
    try:
        program = torch.export.export(Together(probes), inputs(), strict=False)
        nodes = _fx_passes.decompose_with_registry(program, registry).graph.nodes
    except Exception:
        return set()  # the real export will fail too, and be halved
    paths = {
        path
        for node in nodes
        if isinstance(node.target, torch._ops.OpOverload)
        and not registry.is_registered(node.target)
        for path, _ in node.meta.get("nn_module_stack", {}).values()
    }
    return {probe for place, probe in enumerate(probes) if f"parts.{place}" in paths}


def failures(probes: Sequence[Probe]) -> Iterator[tuple[Probe, Exception]]:
    try:
        torch.onnx.export(Together(probes), inputs(), dynamo=True, optimize=False, verbose=False)
    except Exception as error:
        if len(probes) == 1:
            yield probes[0], error
        else:
            yield from failures(probes[: len(probes) // 2])
            yield from failures(probes[len(probes) // 2 :])


def batches(probes: list[Probe], registry: _registration.ONNXRegistry) -> Iterator[list[Probe]]:
    for start in range(0, len(probes), BATCH):
        batch = probes[start : start + BATCH]
        alone = suspects(batch, registry)
        yield from ([probe] for probe in batch if probe in alone)
        if rest := [probe for probe in batch if probe not in alone]:
            yield rest


def lack_in(error: BaseException) -> str:
    """The exporter's words, if the failure comes down to a missing translation."""
    cause = first_cause(error)
    return describe(cause) if isinstance(cause, _errors.DispatchError) else ""


def computes_tensors(probe: Probe) -> bool:
    is_built = probe.statement.startswith("layer =")  # calling the layer is a probe of its own
    is_known = is_known_to_trace(probe.subject, (2, MINOR))
    return is_known and not is_built and bool(Together([probe])(*inputs()))


@quiet()
def find_untranslated(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    """The names whose every probe lacks a translation, and the exporter's words for each."""
    work_quickly()
    registry = _registration.ONNXRegistry.from_torchlib()
    reasons = {}
    torch.distributions.Distribution.set_default_validate_args(False)
    calls = [*api_probes(), *distribution_probes()]
    probes = [each for each in calls if is_wanted(each.subject) and computes_tensors(each)]
    with mock.patch.object(_registration.ONNXRegistry, "from_torchlib", lambda *_, **__: registry):
        for batch in batches(probes, registry):
            reasons |= {probe.subject: lack_in(error) for probe, error in failures(batch)}
        lacking = {name for name, reason in reasons.items() if reason}
        for probe in call_probes(KNOWN_PROBES):
            if probe.subject in lacking and not any(failures([probe])):
                lacking.remove(probe.subject)
    return lacking, reasons
