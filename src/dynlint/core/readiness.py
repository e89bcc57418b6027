"""Whether a model compiles as one graph, and what stands in the way."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.core.locations import Location
from dynlint.core.overview import Overview, ReadinessVerdict


class Blocker(NamedTuple):
    """A statement that fails, which may be in a library, and the rule that says so."""

    name: str
    location: Location
    note: str = ""
    """Such as "inside torchvision's RandomCrop.get_params"."""


class Caveat(NamedTuple):
    """Something that may be switched on, and what fails then."""

    text: str
    """It completes "ready unless ...", as "`labels` is given" does."""
    blockers: tuple[Blocker, ...] = ()


class Gap(NamedTuple):
    """A place where the thread was lost, and behind which a break could hide."""

    reason: str
    location: Location
    remedy: str


class Readiness(NamedTuple):
    """A module class with its defaults, or a compile call with its script's arguments."""

    name: str
    location: Location
    blockers: tuple[Blocker, ...]
    kind: Literal["class", "site"] = "class"
    conditions: tuple[Caveat, ...] = ()
    gaps: tuple[Gap, ...] = ()
    command: str = ""
    """The command that the verdict is for, if the user gave one."""
    programs: tuple[str, ...] = ()
    """With no command, the files that reach the compile call when they are run."""
    overview: Overview = Overview()
    """For a compile call."""

    @property
    def verdict(self) -> ReadinessVerdict:
        if self.blockers:
            return "blocked"
        return "unknown" if self.gaps else "conditional" if self.conditions else "ready"
