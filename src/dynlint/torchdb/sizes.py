"""What shapes.toml and sizes.toml say of a call, and of each way to force a size."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

from dynlint.core.targets import Release
from dynlint.torchdb.generated import releases_listing
from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.tables import table
from dynlint.torchdb.verdicts import Verdict, parse_releases, parse_verdict

_OWNERS = {
    **{f"torch{each}": "" for each in (".nn", ".nn.init", ".special", ".fft", ".autograd")},
    "torch": "torch",
    "Tensor": "Tensor",
    "torch.nn.functional": "F",
    "torch.linalg": "linalg",
}
_COLUMNS = {"export": "export", "onnx": "onnx", "strict-export": "strict"}


class ShapeRule(NamedTuple):
    kind: str
    parameters: tuple[str, ...]
    forced: tuple[tuple[str, str], ...]
    """Parameters that take only a constant, each with the kind of pin."""


@cache
def listed_shapes() -> dict[str, ShapeRule]:
    """By name as the table spells it."""
    forced: dict[str, list[tuple[str, str]]] = {}
    for kind, section in table("sizes")["forced"].items():
        for parameters, members in section.items():
            for name in members.split():
                forced.setdefault(name, []).extend((each, kind) for each in parameters.split())
    return {
        name: ShapeRule(kind, tuple(parameters.split()), tuple(forced.get(name, ())))
        for kind, section in table("shapes").items()
        for parameters, members in section.items()
        for name in members.split()
    }


@cache
def shape_rule(name: str) -> ShapeRule | None:
    """An in-place method follows the plain one."""
    owner, _, short = name.rpartition(".")
    if owner not in _OWNERS:
        return None
    spellings = [f"{_OWNERS[owner]}.{short}", short, short.removesuffix("_")]
    return next(filter(None, map(listed_shapes().get, spellings)), None)


class PinKind(NamedTuple):
    rule: str
    does: str
    advice: str
    fails: bool
    breaks: bool
    unproved: bool


@cache
def pin_kind(kind: str) -> PinKind:
    entry = table("sizes")["pins"][kind]
    flags = (entry.get(name, False) for name in ("fails", "breaks", "unproved"))
    return PinKind(entry["rule"], entry["does"], entry["advice"], *flags)


def _harmed(kind: str, tracer: str) -> str:
    entry = table("sizes")["pins"][kind]
    under_dynamo = entry.get("strict", "all")
    columns = {"export": "all", "strict": under_dynamo, "compile": under_dynamo, **entry}
    columns.setdefault("onnx", columns["export"])
    releases: str = columns[_COLUMNS.get(tracer, "compile")]
    return releases


def forces(kind: str, tracer: str, release: Release | None = None) -> bool:
    """Whether the kind pins a symbol on this release, or else on any."""
    harmed = parse_releases(_harmed(kind, tracer))
    return release in harmed if release else bool(harmed)


@cache
def pin_verdict(kind: str, tracer: str, is_refused: bool = False) -> Verdict:
    harmed = _harmed(kind, tracer)
    return parse_verdict(
        {"compile": harmed} if is_refused else {"compile": "none", "varying": harmed}
    )


SymbolUse = Literal["kept", "pinned", "broken"]
_WORST_FIRST: tuple[SymbolUse, ...] = ("broken", "pinned", "kept")


@cache
def use_by_torch(
    kind: Literal["int", "float", "export"], name: str, place: int | str
) -> SymbolUse | None:
    """What a call was seen to do with a symbol at a position or a keyword."""
    name = public_name(name)
    uses = (
        use for use in _WORST_FIRST if releases_listing("symbols", f"{kind}-{use}.{name}.{place}")
    )
    return next(uses, None)


@cache
def use_of_axes(name: str) -> SymbolUse:
    """What a call was seen to do when the sizes of its tensors were symbols."""
    name = public_name(name)
    return next(
        (u for u in _WORST_FIRST if releases_listing("symbols", f"axes-{u}.{name}")), "kept"
    )


@cache
def listed_use(group: str, name: str) -> bool:
    return name.removeprefix("builtins.") in table("sizes")["uses"][group].split()


def use_by_python(name: str) -> SymbolUse | None:
    return next((use for use in _WORST_FIRST if listed_use(use, name)), None)
