"""The verdict above each model class and compile call."""

from __future__ import annotations

from collections.abc import Iterable

from lsprotocol import types

from dynlint.core.locations import Location
from dynlint.core.readiness import Readiness
from dynlint.lsp.places import Places
from dynlint.report.text import printable

SHOW = "dynlint.showCause"

_LONGEST_TITLE = 140


def lenses_of(models: Iterable[Readiness], places: Places) -> list[types.CodeLens]:
    lenses = []
    for model in sorted(models, key=lambda each: (each.location, each.name)):
        why, place = _cause(model)
        subject = f"{model.name} is " if model.kind == "site" else ""
        title = printable(f"dynlint: {subject}{model.verdict}{why}")
        if len(title) > _LONGEST_TITLE:
            title = f"{title[: _LONGEST_TITLE - 3]}..."
        cause = places.location(place)
        start = cause.range.start
        command = types.Command(title, SHOW, arguments=[cause.uri, start.line, start.character])
        lenses.append(types.CodeLens(places.range(model.location), command))
    return lenses


def _cause(model: Readiness) -> tuple[str, Location]:
    """What follows the verdict, and where to look first."""
    if model.blockers:
        names = ", ".join(dict.fromkeys(each.name for each in model.blockers))
        count = len(model.blockers)
        return f" by {names}" + f" in {count} places" * (count > 1), model.blockers[0].location
    if model.gaps:
        return f": {model.gaps[0].reason}{_more(model.gaps)}", model.gaps[0].location
    if model.conditions:
        text, blockers = model.conditions[0]
        place = blockers[0].location if blockers else model.location
        return f": ready unless {text}{_more(model.conditions)}", place
    return "", model.location


def _more(items: tuple[object, ...]) -> str:
    return f", and {len(items) - 1} more" if len(items) > 1 else ""
