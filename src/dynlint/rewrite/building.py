"""Tries a rule's rewrites on a finding. It is imported only when a finding wants one.

A function may be called in several ways, and the interpreter gives one event for each. A rewrite
is built for every event, and is offered only if they all give the same edits.
"""

from __future__ import annotations

import ast
import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

from dynlint.core.fixes import Fix, Grade
from dynlint.core.targets import Release
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.review import reviewed
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.facts import Event, Tensor, Value
from dynlint.rewrite.kit.refusal import Refused
from dynlint.rewrite.recipes import Recipe

Builder = Callable[[Context], Fix]


def first_fix(
    rewrites: Sequence[Recipe | Builder], events: Sequence[Event], releases: tuple[Release, ...]
) -> Fix | None:
    """The first rewrite that can be applied, or else the first suggestion."""
    suggestion = None
    for rewrite in rewrites:
        try:
            fix = _for_all(
                recipe(rewrite) if isinstance(rewrite, str) else rewrite, events, releases
            )
            if fix and isinstance(rewrite, str):
                fix = reviewed(Context(events[0], releases), fix)
        except Refused:
            continue
        if fix and fix.grade != "suggestion":
            return fix
        suggestion = suggestion or fix
    return suggestion


def recipe(name: Recipe) -> Builder:
    build: Builder = importlib.import_module(f"dynlint.rewrite.recipes.{name}").build
    return build


def _for_all(build: Builder, events: Sequence[Event], releases: tuple[Release, ...]) -> Fix | None:
    fixes = [build(Context(event, releases)) for event in events]
    if not _agree(fixes):
        # A form that needs to know less of each tensor may suit them all.
        views = [(event, partial(_in_common, event, events)) for event in events]
        fixes = [build(Context(event, releases, value)) for event, value in views]
    if not _agree(fixes):
        return None
    conditions = {part: None for fix in fixes for part in fix.condition.split("; ") if part}
    grade = max((fix.grade for fix in fixes), key=get_args(Grade).index)
    return fixes[0]._replace(grade=grade, condition="; ".join(conditions))


def _agree(fixes: list[Fix]) -> bool:
    return all(fix.edits == fixes[0].edits for fix in fixes)


def _in_common(event: Event, events: Sequence[Event], node: ast.AST) -> Value:
    """What the event saw, less any dtype or rank that another call did not see."""
    value = event.value_of(node)
    if not isinstance(value, Tensor):
        return value
    others = [each.value_of(node) for each in events]
    return facts.forgetting(
        value,
        dtype=any(not isinstance(each, Tensor) or each.dtype != value.dtype for each in others),
        rank=any(not isinstance(each, Tensor) or each.rank != value.rank for each in others),
    )
