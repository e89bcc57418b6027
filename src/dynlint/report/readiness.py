"""Which model classes should compile with `fullgraph=True`, and what stops the others."""

from __future__ import annotations

from dynlint.core.locations import Location
from dynlint.core.readiness import Model
from dynlint.report.colour import painter
from dynlint.report.formats.json import place
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import show_line
from dynlint.report.table import layout_for, markdown_table, text_table
from dynlint.report.text import counted

_HEADER = ("Blockers", "Model", "Defined at", "In the way")
_RULES_NAMED = 3


def render_readiness(report: Report, output_format: str) -> str:
    layout = layout_for(output_format, "the readiness table")
    # The models that are nearest to compiling come first, and those with nothing to do last.
    models = sorted(report.models, key=lambda m: (not m.blockers, len(m.blockers), m.location))
    if layout == "json":
        return dump([_item(model) for model in models])
    if not models:
        return "No model classes found.\n"
    rows = [
        (len(m.blockers), m.name, show_line(m.location, report.cwd), _in_the_way(m, report.cwd))
        for m in models
    ]
    if layout == "markdown":
        table = markdown_table(_HEADER, rows)
    else:
        table = text_table(_HEADER, rows, painter(report.colour))
    ready = sum(not model.blockers for model in models)
    total = counted(len(models), "model class", "model classes")
    return f"{table}\nReady for fullgraph=True, as far as is known: {ready:,} of {total}.\n"


def _in_the_way(model: Model, cwd: str) -> str:
    by_rule: dict[str, list[Location]] = {}
    for blocker in model.blockers:
        by_rule.setdefault(blocker.name, []).append(blocker.location)
    ranked = sorted(by_rule.items(), key=lambda item: (-len(item[1]), item[0]))
    parts = []
    for name, locations in ranked[:_RULES_NAMED]:
        more = f" and {len(locations) - 1} more" if len(locations) > 1 else ""
        parts.append(f"{name} ({show_line(min(locations), cwd)}{more})")
    if len(ranked) > _RULES_NAMED:
        parts.append(counted(len(ranked) - _RULES_NAMED, "more rule"))
    return ", ".join(parts) or "nothing known"


def _item(model: Model) -> dict[str, object]:
    return {
        "name": model.name,
        **place(model.location),
        "ready": not model.blockers,
        "blockers": [{"name": each.name, **place(each.location)} for each in model.blockers],
    }
