"""SARIF 2.1.0, within what GitHub code scanning accepts."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import PurePath
from urllib.parse import quote

from dynlint import __version__
from dynlint.core.findings import Finding
from dynlint.core.fixes import Fix
from dynlint.core.locations import Location
from dynlint.core.rule_info import RuleInfo
from dynlint.core.targets import release_name
from dynlint.report.fingerprints import fingerprints
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import cell_prefix, for_ci, relative_path
from dynlint.report.summary import costliest_first
from dynlint.report.text import printable
from dynlint.report.wording import explanation, grade_note

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

# GitHub rejects the whole upload if a run has more.
_MOST_RESULTS = 25_000

_Object = dict[str, object]


def render(report: Report) -> str:
    rules = {rule.code: rule for rule in report.rules}
    for finding in report.findings:
        rules.setdefault(finding.code, RuleInfo(finding.code, finding.name, "", ""))
    indexes = {code: index for index, code in enumerate(rules)}
    pairs = zip(report.findings, fingerprints(report.findings, report.cwd), strict=True)
    kept = set(map(id, costliest_first(report.findings)[:_MOST_RESULTS]))
    driver = {"name": "dynlint", "version": __version__, "rules": [*map(_rule, rules.values())]}
    run: _Object = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, digest, indexes, for_ci(report, finding))
            for finding, digest in pairs
            if id(finding) in kept
        ],
    }
    if notice := overflow(report):
        notices = [{"level": "warning", "message": {"text": notice}}]
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notices}]
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def overflow(report: Report) -> str:
    """What to say if some findings are left out."""
    if (extra := len(report.findings) - _MOST_RESULTS) <= 0:
        return ""
    limit = f"GitHub's limit of {_MOST_RESULTS:,} results"
    return f"the SARIF report leaves out the {extra:,} least costly, to stay within {limit}"


def _rule(rule: RuleInfo) -> _Object:
    summary = rule.summary or rule.name
    details = rule.explanation.strip() or summary
    examples = (("Example", rule.bad), ("Use instead", rule.good))
    page = details + "".join(
        f"\n\n**{title}**\n\n```python\n{code.strip()}\n```" for title, code in examples if code
    )
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": " ".join(details.split("\n\n")[0].split())},
        "help": {"text": details, "markdown": page},
    }


def _result(
    finding: Finding, fingerprint: str, indexes: Mapping[str, int], report: Report
) -> _Object:
    root = report.cwd
    headline = cell_prefix(finding.location) + printable(finding.message)
    result: _Object = {
        "ruleId": finding.code,
        "ruleIndex": indexes[finding.code],
        "level": finding.severity,
        "message": _message("\n".join([headline, *explanation(finding, report)])),
        "locations": [_location(finding.location, root)],
        "partialFingerprints": {"dynlint/v1": fingerprint},
        "properties": {"effect": finding.effect, "torch": [*map(release_name, finding.releases)]},
    }
    if related := [(note.location, note.text) for note in finding.evidence if note.location]:
        result["relatedLocations"] = [
            {"id": number, **_location(location, root, text)}
            for number, (location, text) in enumerate(related, 1)
        ]
    if finding.trace:
        steps = [
            {"location": _location(step.location, root, step.function), "nestingLevel": depth}
            for depth, step in enumerate(finding.trace)
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    fix = finding.fix
    # Viewers apply a fix to the file's text, which in a notebook is JSON.
    if fix and fix.edits and fix.grade != "suggestion" and not finding.location.cell:
        result["fixes"] = [_fix(fix, root)]
    return result


def _fix(fix: Fix, root: str) -> _Object:
    replacements = [
        {"deletedRegion": _region(edit.location), "insertedContent": {"text": edit.content}}
        for edit in sorted(dict.fromkeys(fix.edits), key=lambda edit: edit.location)
    ]
    artifact = _artifact(fix.edits[0].location.path, root)
    return {
        "description": _message(f"{printable(fix.message)} ({grade_note(fix)})"),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"grade": fix.grade},
    }


def _message(text: str) -> _Object:
    """Even plain text has syntax here: `{0}` is a placeholder, and `layers[0](x)` a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(location: Location, root: str, text: str = "") -> _Object:
    physical = {"artifactLocation": _artifact(location.path, root), "region": _region(location)}
    if not text:
        return {"physicalLocation": physical}
    message = _message(cell_prefix(location) + printable(text))
    return {"physicalLocation": physical, "message": message}


def _artifact(path: str, root: str) -> _Object:
    name = relative_path(path, root)
    if os.path.isabs(name):
        return {"uri": PurePath(path).as_uri()}
    return {"uri": quote(name, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _region(location: Location) -> _Object:
    span = (1, 1, 1, 1) if location.cell else (*location.start, *location.end)
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span, strict=True))
