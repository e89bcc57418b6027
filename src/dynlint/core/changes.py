"""What changed between an earlier run and this one, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.core.readiness import Readiness


class VerdictChange(NamedTuple):
    before: Readiness | None
    """None for a compile call or class that is new."""
    after: Readiness | None
    """None for one that is gone."""


class Changes(NamedTuple):
    """The places in `cured`, and in each `before`, are those of the earlier files."""

    since: str
    """What was compared with, in words, such as "main (3f2a9c1)" or "torch 2.8"."""
    new: tuple[Finding, ...]
    """Those that are reported now and were not then, or that were warnings and are now errors."""
    cured: tuple[Finding, ...]
    unchanged: tuple[Finding, ...]
    verdicts: tuple[VerdictChange, ...]
    earlier_files: Mapping[str, bytes]
    """The earlier contents of the Python files and notebooks that have changed since."""
