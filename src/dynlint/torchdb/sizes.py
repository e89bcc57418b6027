"""What shapes.toml and sizes.toml say of a call, and of each way to force a size."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from dynlint.torchdb.tables import table
from dynlint.torchdb.verdicts import Verdict, parse_verdict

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


@cache
def pin_kind(kind: str) -> PinKind:
    entry = table("sizes")["pins"][kind]
    return PinKind(entry["rule"], entry["does"], entry["advice"], entry.get("fails", False))


def _harmed(kind: str, tracer: str) -> str:
    entry = table("sizes")["pins"][kind]
    under_dynamo = entry.get("strict", "all")
    columns = {"export": "all", "strict": under_dynamo, "compile": under_dynamo, **entry}
    columns.setdefault("onnx", columns["export"])
    releases: str = columns[_COLUMNS.get(tracer, "compile")]
    return releases


def forces(kind: str, tracer: str) -> bool:
    """Whether it does on any release."""
    return _harmed(kind, tracer) != "none"


@cache
def pin_verdict(kind: str, tracer: str) -> Verdict:
    return parse_verdict({"compile": "none", "varying": _harmed(kind, tracer)})
