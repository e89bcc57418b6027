"""Findings as diagnostics."""

from __future__ import annotations

from itertools import pairwise

from lsprotocol import types

from dynlint.core.findings import Finding
from dynlint.core.locations import Location
from dynlint.core.rule_info import UNUSED_SUPPRESSION
from dynlint.core.targets import describe_releases
from dynlint.lsp.checking import Checked
from dynlint.lsp.pages import Pages
from dynlint.lsp.places import Places
from dynlint.report.text import printable
from dynlint.report.wording import advice

SOURCE = "dynlint"

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_MOST_SITES = 3


def diagnostics_of(
    checked: Checked, places: Places, pages: Pages
) -> dict[str, list[types.Diagnostic]]:
    """For each text of the document, by its URI."""
    found: dict[str, list[types.Diagnostic]] = {p.uri: [] for p in checked.document.parts.values()}
    for finding in checked.findings:
        if part := places.part(finding.location):
            found[part.uri].append(
                diagnostic(finding, places, pages.link(finding.code, checked.rules))
            )
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    for first in list(found.values())[:1]:
        for problem in checked.problems:
            message = f"this file was not checked: {printable(problem)}"
            first.append(types.Diagnostic(top, message, _SEVERITIES["error"], source=SOURCE))
    return found


def diagnostic(finding: Finding, places: Places, link: str | None) -> types.Diagnostic:
    lines = [f"{printable(finding.message)} [{printable(finding.name)}]"]
    if steps := advice(finding):
        lines += [f"help: {steps[0]}", *steps[1:]]
    related = [
        types.DiagnosticRelatedInformation(places.location(place), printable(text))
        for place, text in _related(finding)
    ]
    is_unused = finding.code == UNUSED_SUPPRESSION[0]
    return types.Diagnostic(
        places.range(finding.location),
        "\n".join(lines),
        _SEVERITIES[finding.severity],
        code=finding.code,
        code_description=types.CodeDescription(link) if link else None,
        source=SOURCE,
        tags=[types.DiagnosticTag.Unnecessary] if is_unused else None,
        related_information=related or None,
    )


def _related(finding: Finding) -> list[tuple[Location, str]]:
    here, trace = finding.location, finding.trace
    found = [(note.location or here, note.text) for note in finding.evidence]
    found += [(site, "reached by this compile call") for site in finding.sites[:_MOST_SITES]]
    for step, onward in pairwise(trace):
        found.append((step.location, f"{step.function} calls {onward.function}"))
    if len(trace) == 1:
        found.append((trace[0].location, f"compiled as part of {trace[0].function}"))
    elif trace and trace[-1].location != here:
        found.append((trace[-1].location, f"it fails here, in {trace[-1].function}"))
    if finding.releases:
        found.append((here, f"on torch {describe_releases(finding.releases)}"))
    return found
