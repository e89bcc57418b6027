"""Which releases lack a capability, in each mode. The format is in capabilities.toml."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, NamedTuple

from dynlint.core.findings import Effect
from dynlint.core.options import Mode
from dynlint.core.targets import RELEASES, Release
from dynlint.torchdb.tables import table

Releases = frozenset[Release]

FIRST_NON_STRICT: Release = (2, 8)
"""From here `torch.export.export` does not use Dynamo unless asked to."""
_LAST_STRICT: Release = (2, 7)
_STRICT = frozenset(release for release in RELEASES if release < FIRST_NON_STRICT)
_NONE: Releases = frozenset()


class Verdict(NamedTuple):
    compile: Releases
    fullgraph: Releases
    capture: Releases
    dynamic: Releases
    export: Releases
    effect: Effect = "break"
    varying: Releases = _NONE
    """Releases where it harms only once sizes vary."""
    varying_export: Releases = _NONE
    deliberate: bool = False
    foresees_export: bool = False
    captured_by: tuple[str, ...] = ()
    """The flags that, together, make `capture` apply."""
    cures: tuple[tuple[str, Releases], ...] = ()
    bounded: bool = False
    """It may stop compiling again before the limit."""


class Situation(NamedTuple):
    """How some code is traced."""

    mode: Mode
    dynamic: bool
    flags: frozenset[str]
    uses_dynamo: bool
    mode_is_assumed: bool = False


class Impact(NamedTuple):
    effect: Effect
    releases: Releases


def _release(text: str) -> Release:
    major, minor = text.split(".")
    return int(major), int(minor)


@cache
def parse_releases(text: str) -> Releases:
    found: set[Release] = set()
    for part in text.replace(" ", "").split(","):
        if part == "none":
            continue
        if part == "all":
            low, high = RELEASES[0], RELEASES[-1]
        elif part.startswith("<="):
            low, high = RELEASES[0], _release(part[2:])
        elif part.startswith(">="):
            low, high = _release(part[2:]), RELEASES[-1]
        else:
            first, _, last = part.partition("-")
            low, high = _release(first), _release(last or first)
        found.update(release for release in RELEASES if low <= release <= high)
    return frozenset(found)


def parse_verdict(entry: Mapping[str, Any]) -> Verdict:
    def column(name: str, otherwise: Releases) -> Releases:
        return parse_releases(entry[name]) if name in entry else otherwise

    default = parse_releases(entry["compile"])
    effect = entry.get("effect", "break")
    varying = column("varying", _NONE)
    both = "capture_scalar_outputs capture_dynamic_output_shape_ops"
    return Verdict(
        default,
        column("fullgraph", default),
        column("capture", default),
        column("dynamic", default),
        column("export", default & _STRICT if effect == "break" else _NONE),
        effect,
        varying,
        column("varying-export", varying),
        entry.get("deliberate", False),
        entry.get("foresees-export", False),
        tuple(entry.get("captured-by", both).split()),
        tuple((flag, parse_releases(text)) for flag, text in entry.get("cured-by", {}).items()),
    )


@cache
def capability(name: str) -> Verdict:
    return parse_verdict(table("capabilities")[name])


def on_real_data(verdict: Verdict) -> Verdict:
    """Non-strict export keeps the values of numpy arrays and of constant tensors."""
    return verdict._replace(export=verdict.export & _STRICT)


@cache
def harms(verdict: Verdict, situation: Situation) -> tuple[Impact, ...]:
    """What goes wrong in this situation and on which releases, worst first."""
    direct = _affected(verdict, situation)
    if situation.mode == "export":
        varying = verdict.varying_export
    else:
        varying = verdict.varying | (_NONE if situation.dynamic else verdict.dynamic - direct)
        if verdict.foresees_export and situation.mode_is_assumed:
            varying |= verdict.varying_export
        varying -= verdict.compile
    for flag, cured in verdict.cures:
        if flag in situation.flags:
            direct -= cured
            varying -= cured
    found = [Impact(verdict.effect, direct), Impact("dynamic-shape", varying - direct)]
    return tuple(harm for harm in found if harm.releases)


def _affected(verdict: Verdict, situation: Situation) -> Releases:
    if situation.mode == "export":
        return _affected_in_export(verdict, situation.uses_dynamo)
    if not situation.uses_dynamo:  # inside `allow_in_graph`
        return verdict.compile if FIRST_NON_STRICT in verdict.export else _NONE
    found = verdict.fullgraph if situation.mode == "fullgraph" else verdict.compile
    if _all_set(verdict.captured_by, situation.flags):
        found = verdict.capture
    if situation.dynamic:
        found |= verdict.dynamic - verdict.compile
    return found


def _all_set(wanted: tuple[str, ...], flags: Collection[str]) -> bool:
    return all(flag in flags for flag in wanted)


def _affected_in_export(verdict: Verdict, strict: bool) -> Releases:
    """Export was recorded with each release's default. The other setting is read across."""
    if not strict:
        return verdict.export - _STRICT | (_STRICT if FIRST_NON_STRICT in verdict.export else _NONE)
    export_excuses_it = _LAST_STRICT in verdict.compile - verdict.export
    later = _NONE if export_excuses_it else verdict.fullgraph & verdict.capture
    return verdict.export & _STRICT | later - _STRICT
