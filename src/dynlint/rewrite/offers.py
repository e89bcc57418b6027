"""Which rewrites each rule offers. Builders are imported only when a finding wants one."""

from __future__ import annotations

import importlib
from collections.abc import Sequence

from dynlint.core.fixes import Fix
from dynlint.core.targets import Release
from dynlint.infer.events import Event

BUILDERS: dict[str, tuple[str, ...]] = {}
"""Modules of this package with a `build(event, releases)`, best first, by rule name."""


def fix_for(rule: str, events: Sequence[Event], releases: tuple[Release, ...]) -> Fix | None:
    """`events` are one place as each of its calls saw it. A fix must be right for them all."""
    for name in BUILDERS.get(rule, ()):
        build = importlib.import_module(f"dynlint.rewrite.{name}").build
        fix: Fix | None = build(events[0], releases)
        if fix and all(build(event, releases) == fix for event in events[1:]):
            return fix
    return None
