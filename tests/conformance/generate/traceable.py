"""Find the names that the installed torch traces under `fullgraph=True`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dynlint.torchdb.spelling import public_name
from tests.conformance.generate.api_probes import api_probes
from tests.conformance.generate.operators import declared_traceable
from tests.conformance.tables.claims import read_toml
from tests.conformance.tables.probes import Probe, call_probes
from tests.conformance.tables.sweep import sweep

KNOWN_PROBES = Path(__file__).with_name("known_probes.toml")


class Survey(NamedTuple):
    traced: set[str]
    """The names that traced in some probe."""
    broke: dict[str, str]
    """Torch's words, for the names that broke in some probe."""


def distribution_probes() -> list[Probe]:
    """Those of the methods of `torch.distributions`, which `api_probes` doesn't reach."""
    known = call_probes(KNOWN_PROBES)
    return [each for each in known if each.statement.startswith("result = D.")]


def survey(probes: Sequence[Probe], apart: bool) -> Survey:
    found = Survey(set(), {})
    for (probe, _), outcome in sweep([(probe, "fullgraph") for probe in probes], apart):
        if outcome.harmed:
            found.broke[public_name(probe.subject)] = outcome.reason
        elif outcome.harmed is not None:
            found.traced.add(public_name(probe.subject))
    return found


def same_operator(name: str) -> Iterable[str]:
    """A function's samples speak for its method too."""
    short = name.removeprefix("torch.")
    return (name, f"Tensor.{short}", f"Tensor.{short}_") if short.isidentifier() else (name,)


def find_traceable(is_wanted: Callable[[str], bool]) -> Survey:
    """The names known to trace, and why each other probed name is not."""

    def chosen(probes: Iterable[Probe]) -> list[Probe]:
        return [p for p in probes if any(map(is_wanted, same_operator(public_name(p.subject))))]

    written = survey(chosen([*call_probes(), *call_probes(KNOWN_PROBES)]), apart=True)
    plain = survey(chosen(api_probes()), apart=False)
    # Imported last, since torch's test library changes global settings.
    from tests.conformance.generate.samples import sample_probes

    sampled = survey(chosen(sample_probes()), apart=False)
    broke = {twin: why for name, why in sampled.broke.items() for twin in same_operator(name)}
    broke |= plain.broke | written.broke
    traced = written.traced | plain.traced | sampled.traced
    settings = read_toml(KNOWN_PROBES)
    known = {*traced, *declared_traceable()} - broke.keys()
    known |= traced & set(settings["watched"].split())
    known |= {name for name, twin in settings["twins"].items() if twin in known}
    return Survey(known, {name: why for name, why in broke.items() if name not in known})
