"""Tries a rule's rewrites on a finding. It is imported only when a finding wants one."""

from __future__ import annotations

import ast
import importlib
from collections.abc import Callable, Sequence
from functools import partial

from dynlint.core.fixes import Fix
from dynlint.core.targets import Release
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.values import Tensor, Value
from dynlint.rewrite.kit import facts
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
            if not _agree(fixes):
                # A form that needs to know less of each tensor may suit them all.
                views = [(event, partial(_in_common, event, events)) for event in events]
                fixes = [build(Site(event, releases, value)) for event, value in views]
        except Refused:
            continue
        if _agree(fixes):
            conditions = {part: None for fix in fixes for part in fix.condition.split("; ") if part}
            grade = max((fix.grade for fix in fixes), key=_GRADES.index)
            return fixes[0]._replace(grade=grade, condition="; ".join(conditions))
    return None


def _agree(fixes: list[Fix]) -> bool:
    return all(fix.edits == fixes[0].edits for fix in fixes)


def _in_common(event: Event, events: Sequence[Event], node: ast.AST) -> Value:
    """What the event saw, less any dtype or rank that another call did not see."""
    value = event.value_of(node)
    if not isinstance(value, Tensor):
        return value
    others = [each.value_of(node) for each in events]
    return facts.blurred(
        value,
        dtype=any(getattr(each, "dtype", "") != value.dtype for each in others),
        rank=any(getattr(each, "rank", None) != value.rank for each in others),
    )


def recipe(name: str) -> Builder:
    build: Builder = importlib.import_module(f"dynlint.rewrite.recipes.{name}").build
    return build
