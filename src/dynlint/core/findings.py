"""What a run reports."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.core.fixes import Fix
from dynlint.core.locations import Location
from dynlint.core.options import Request
from dynlint.core.readiness import Readiness
from dynlint.core.targets import Release

Effect = Literal["break", "recompile", "dynamic-shape", "set-up", "unchecked"]
Severity = Literal["error", "warning"]

MAX_EXPRESSION = 400
"""The most characters of a finding's `expression`."""


class Step(NamedTuple):
    """One link of a call chain: a function, and where it calls the next (or breaks)."""

    function: str
    location: Location


class Note(NamedTuple):
    """One piece of evidence, with the place that it speaks of, if any."""

    text: str
    location: Location | None = None


class Finding(NamedTuple):
    code: str
    name: str
    effect: Effect
    severity: Severity
    message: str
    location: Location
    releases: tuple[Release, ...] = ()
    """The target's releases that are affected, oldest first."""
    suggestion: str = ""
    fix: Fix | None = None
    evidence: tuple[Note, ...] = ()
    trace: tuple[Step, ...] = ()
    """From a compile root down to the function that holds the finding."""
    roots: tuple[str, ...] = ()
    """Every compile root that reaches it, sorted."""
    scope: str = ""
    """The qualified name of the enclosing function."""
    expression: str = ""
    """The reported code in a normal form, which reformatting does not change."""
    cost: int = 0
    """2 in a loop, 1 in a repeated block, -1 on a path that is off by default."""
    sites: tuple[Location, ...] = ()
    """The compile calls that reach it, sorted."""

    @property
    def is_in_library(self) -> bool:
        """Whether it stands at the user's call into an installed package, where the fault lies."""
        return bool(self.trace) and self.trace[-1].location.path != self.location.path


class InternalError(NamedTuple):
    """A fault in dynlint or in a rule, met while checking `path`."""

    path: str
    message: str


class IndirectCallee(NamedTuple):
    """A function of a table, and how the code that calls through the table is compiled."""

    path: str
    function: str
    request: Request


class IndirectCall(NamedTuple):
    entry: IndirectCallee
    way: tuple[Step, ...]


class Analysis(NamedTuple):
    """The result for one file's compile roots, or for a whole run."""

    findings: tuple[Finding, ...] = ()
    hidden: tuple[Finding, ...] = ()
    """Findings that hold only for releases outside the target."""
    models: tuple[Readiness, ...] = ()
    errors: tuple[InternalError, ...] = ()
    indirect_calls: tuple[IndirectCall, ...] = ()
    """Functions that it reaches through tables, which are analysed on their own."""
    has_roots: bool = False
    sites: tuple[Location, ...] = ()
    """Every compile call that was met."""
    missing: tuple[str, ...] = ()
    """Packages that compiled code calls into, and that were not found."""
