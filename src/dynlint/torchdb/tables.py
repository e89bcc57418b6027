"""Loads the TOML tables, each on first use."""

from __future__ import annotations

import os
from functools import cache
from typing import Any


@cache
def table(name: str) -> dict[str, Any]:
    import tomli

    with open(os.path.join(os.path.dirname(__file__), f"{name}.toml"), "rb") as file:
        return tomli.load(file)


@cache
def names(group: str) -> frozenset[str]:
    """A class of operators.toml, or a set from the [names] section of semantics.toml."""
    listed = table("semantics")["names"].get(group) or table("operators")[group]
    return frozenset(listed.split())


@cache
def kinds(section: str) -> dict[str, str]:
    """A section of semantics.toml whose keys are kinds and whose values list names, by name."""
    listed = table("semantics")[section]
    return {name: kind for kind, members in listed.items() for name in members.split()}


@cache
def return_kinds() -> dict[str, str]:
    """The kind of result of each API in returns.toml, by qualified name."""
    return {
        f"{namespace}.{name}": kind
        for namespace, section in table("returns").items()
        for kind, members in section.items()
        for name in members.split()
    }


@cache
def canonical(name: str) -> str:
    """The one spelling of an API that the tables use."""
    for inner, public in table("semantics")["homes"].items():
        if name.startswith(inner) and name.rpartition(".")[2][:1].isupper():
            return f"{public}.{name.rpartition('.')[2]}"
    alias: str = table("semantics")["aliases"].get(name, name)
    return alias


@cache
def plain_layers() -> frozenset[str]:
    """Layers whose constructor arguments say nothing about the kind of thing that they return."""
    layers = table("returns")["torch.nn"].values()
    listed = frozenset(f"torch.nn.{name}" for kind in layers for name in kind.split())
    return listed - names("reads-settings")


@cache
def prefixes(group: str) -> tuple[str, ...]:
    """A set from the [names] section, in the form that `str.startswith` takes."""
    return tuple(names(group))
