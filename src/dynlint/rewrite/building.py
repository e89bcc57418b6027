"""Tries a rule's rewrites on a finding. It is imported only when a finding wants one."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence

from dynlint.core.fixes import Fix
from dynlint.core.targets import Release
from dynlint.infer.domain.events import Event
from dynlint.rewrite.kit.refusal import Refused
from dynlint.rewrite.kit.site import Site

Builder = Callable[[Site], Fix]

_GRADES = ("safe", "unsafe", "suggestion")


def first_fix(
    rewrites: Sequence[str | Builder], events: Sequence[Event], releases: tuple[Release, ...]
) -> Fix | None:
    """`events` are one place as each of its calls saw it. A fix must be right for them all."""
    for rewrite in rewrites:
        build = recipe(rewrite) if isinstance(rewrite, str) else rewrite
        try:
            fixes = [build(Site(event, releases)) for event in events]
        except Refused:
            continue
        if all(fix.edits == fixes[0].edits for fix in fixes):
            conditions = {part: None for fix in fixes for part in fix.condition.split("; ") if part}
            grade = max((fix.grade for fix in fixes), key=_GRADES.index)
            return fixes[0]._replace(grade=grade, condition="; ".join(conditions))
    return None


def recipe(name: str) -> Builder:
    build: Builder = importlib.import_module(f"dynlint.rewrite.recipes.{name}").build
    return build
