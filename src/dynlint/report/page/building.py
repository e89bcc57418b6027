"""Fills the page's template, which escapes all that it is given."""

from __future__ import annotations

import hashlib
import os
from base64 import b64encode
from collections import Counter
from functools import cache
from importlib import resources
from pathlib import PurePath

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from dynlint import __version__
from dynlint.core.locations import Location
from dynlint.core.overview import ModuleVerdict
from dynlint.report import changes, summary, wording
from dynlint.report.markup import QUOTED
from dynlint.report.model import Report
from dynlint.report.page.code import Highlighter, token_styles
from dynlint.report.places import relative_path, show_line
from dynlint.report.plans import sentences
from dynlint.report.plans.plan import Plan, PlanStep, line_of, outside, plans_of
from dynlint.report.snippets.excerpt import line_reader
from dynlint.report.tables import readiness
from dynlint.report.text import counted, printable

_INSTALLED = ("site-packages", "dist-packages")


def build(report: Report) -> str:
    plans = plans_of(report)
    others = summary.costliest_first(outside(plans, report.findings))
    script = _own_file("page.js")
    return _template().render(
        report=report,
        place=lambda location: _place(location, report.cwd),
        plans=plans,
        classes=[each for each in readiness.in_order(report.models) if each.kind == "class"],
        others=others,
        rules=sorted(Counter(map(wording.rule_label, others)).items()),
        totals=summary.totals(report),
        tally=readiness.tally(report.models),
        headline=report.changes and changes.headline(report.changes),
        code=Highlighter(line_reader(report.overrides)),
        sentences=sentences,
        wording=wording,
        strip_of=_strip,
        steps_in=_steps_in,
        version=__version__,
        style=Markup(_own_file("page.css")),
        light=Markup(token_styles("xcode")),
        dark=Markup(token_styles("github-dark")),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_inert,
    )
    environment.filters.update(parts=QUOTED.split, counted=counted)
    return environment.from_string(_own_file("page.html"))


def _own_file(name: str) -> str:
    return resources.files("dynlint.report.page").joinpath(name).read_text(encoding="utf-8")


def _inert(value: object) -> object:
    """Spells out control characters, which escaping for HTML leaves as they are."""
    return printable(value) if type(value) is str else value


def _place(location: Location, cwd: str) -> str:
    """A shared page names no folder of its author's machine."""
    path = relative_path(location.path, cwd)
    if os.path.isabs(path):
        parts = PurePath(path).parts
        start = max((n + 1 for n, part in enumerate(parts) if part in _INSTALLED), default=0)
        path = "/".join(parts[start:] if start else ("...", *parts[1:][-2:]))
    return show_line(location._replace(path=path), "")


def _strip(plan: Plan) -> list[tuple[Location, PlanStep | None]]:
    """Each blocking line in the order in which it runs, with its step if it has one."""
    steps = {line_of(each): s for s in plan.steps if s.blocks for each in s.findings}
    places = {stop.line: stop.location for stop in plan.model.overview.stops}
    return [(location, steps.get(line)) for line, location in places.items()]


def _steps_in(module: ModuleVerdict, plan: Plan) -> list[PlanStep]:
    lines = {stop.line for stop in module.stops}
    steps = plan.steps if lines else ()
    return [s for s in steps if s.blocks and not lines.isdisjoint(map(line_of, s.findings))]
