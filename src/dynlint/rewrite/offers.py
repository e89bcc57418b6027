"""Which rewrites each rule offers. Builders are imported only when a finding wants one."""

from __future__ import annotations

import importlib
from collections.abc import Sequence

from dynlint.core.fixes import Fix
from dynlint.core.targets import Release
from dynlint.infer.events import Event

_OF_TESTS = ("report_guard", "async_assert", "empty_mask", "mask_shortcut", "branch_select")

BUILDERS: dict[str, tuple[str, ...]] = {
    "tensor-branch": (*_OF_TESTS, "hoist"),
    "tensor-to-scalar": ("size_product", *_OF_TESTS, "kept_tensor", "hoist"),
    "tensor-as-number": ("size_product",),
    "tensor-assert": ("async_assert",),
    "boolean-mask": ("report_guard", "async_assert", "masked_write", "masked_sum"),
    "data-dependent-shape": ("report_guard", "async_assert"),
    "print-call": ("report_guard",),
    "logging-call": ("report_guard",),
    "clock-read": ("report_guard", "clock_guard"),
    "progress-bar": ("report_guard", "progress_guard"),
    "fraction-arithmetic": ("hoist",),
    "deep-copy": ("tensor_copy",),
    "untraceable-call": ("hoist",),
    "untraceable-numpy": ("hoist",),
    "float-shape-math": ("size_division", "size_product", "hoist"),
    "symbolic-size": ("symbolic_size",),
}
"""Modules of this package with a `build(site)`, best first, by rule name."""

_GRADES = ("safe", "unsafe", "suggestion")


def fix_for(rule: str, events: Sequence[Event], releases: tuple[Release, ...]) -> Fix | None:
    """`events` are one place as each of its calls saw it. A fix must be right for them all."""
    if rule not in BUILDERS:
        return None
    from tokenize import TokenError

    from dynlint.rewrite.site import Refused, Site

    for name in BUILDERS[rule]:
        build = importlib.import_module(f"dynlint.rewrite.{name}").build
        try:
            fixes: list[Fix] = [build(Site(event, releases)) for event in events]
        except (Refused, TokenError):  # Syntax newer than this Python may not tokenize.
            continue
        if all(fix.edits == fixes[0].edits for fix in fixes):
            conditions = {part: None for fix in fixes for part in fix.condition.split("; ") if part}
            grade = max((fix.grade for fix in fixes), key=_GRADES.index)
            return fixes[0]._replace(grade=grade, condition="; ".join(conditions))
    return None
