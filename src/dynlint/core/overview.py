"""One call of a compiled model from start to end: where it stops, and in which modules."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.core.locations import Location
from dynlint.core.options import Mode

ReadinessVerdict = Literal["ready", "blocked", "conditional", "unknown"]
VERDICTS: tuple[ReadinessVerdict, ...] = ("blocked", "unknown", "conditional", "ready")
"""The worst first."""
FULLGRAPH = ("fullgraph",)


class Stop(NamedTuple):
    """A blocker, placed as its finding is: in a library, at the user's call that leads there."""

    name: str
    location: Location
    is_break: bool = True
    """False if it fails in another way, as by reaching the recompile limit."""

    @property
    def line(self) -> tuple[str, int, int]:
        return self.location.path, self.location.cell, self.location.start.row


class Setting(NamedTuple):
    """A change to torch's settings under which some of the stops trace as they are."""

    flags: tuple[str, ...]
    """Those of `torch._dynamo.config` to switch on, or else `FULLGRAPH`."""
    traced: tuple[Stop, ...]
    exposed: tuple[Stop, ...] = ()
    """What traces now, and would not then."""


class ModuleVerdict(NamedTuple):
    """A module that the call runs. Its verdict covers the submodules that it calls."""

    name: str
    """As in `named_modules`, from its parent. A run of equal layers is one, as "layers.0-5"."""
    class_name: str
    verdict: ReadinessVerdict
    stops: tuple[Stop, ...] = ()
    """Those that lie in none of its submodules."""
    children: tuple[ModuleVerdict, ...] = ()
    copies: int = 1


class Overview(NamedTuple):
    mode: Mode = "compile"
    stops: tuple[Stop, ...] = ()
    """In the order in which they first run."""
    settings: tuple[Setting, ...] = ()
    modules: tuple[ModuleVerdict, ...] = ()
    """Empty if the program wasn't followed as far as the call."""
    later_gaps: tuple[Location, ...] = ()
    """The gaps that only follow from a stop, as by using the number that it reads from data."""
