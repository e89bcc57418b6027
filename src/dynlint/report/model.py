"""Everything that an output format may show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from dynlint.core.changes import Changes
from dynlint.core.findings import Finding
from dynlint.core.locations import Location
from dynlint.core.readiness import Readiness
from dynlint.core.rule_info import RuleInfo
from dynlint.core.targets import Target


class Report(NamedTuple):
    findings: Sequence[Finding] = ()
    rules: Sequence[RuleInfo] = ()
    cwd: str = ""
    """Paths below this folder are shown relative to it."""
    colour: bool = False
    width: int = 0
    """The columns to wrap prose at, or 0 to leave it whole."""
    quiet: bool = False
    target: Target = Target()
    mode: str = ""
    """Empty if each call site decides."""
    files: int = 0
    unchecked: int = 0
    """How many of the files could not be checked in full."""
    hidden: int = 0
    """How many findings hold only for another release or mode."""
    baselined: int = 0
    suppressed: int = 0
    accepted: Sequence[Finding] = ()
    """Those that are in the baseline, suppressed, or unchanged since the earlier run."""
    fixed: int = 0
    models: Sequence[Readiness] = ()
    sites: Sequence[Location] = ()
    """If there are any, the `full` format folds the findings that none of them reaches."""
    show_all: bool = False
    overrides: Mapping[str, bytes] = MappingProxyType({})
    """Contents that stand in for files, such as standard input."""
    changes: Changes | None = None
    """If the run was compared with an earlier one. `findings` then holds only the new ones."""
