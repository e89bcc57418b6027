"""A comparison as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from dynlint.confirm.comparison import Result, Status, real_breaks
from dynlint.confirm.recompiles import Recompiled
from dynlint.confirm.running import Guard
from dynlint.report.colour import Role, painter
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import relative_path, show_position
from dynlint.report.text import counted, printable
from dynlint.report.wording import rule_label
from dynlint.report.wrapping import wrap
from dynlint.triage.render import as_json, describe

_SECTIONS: dict[Status, tuple[Role, str, str]] = {
    "missed": ("error", "Missed by dynlint", "missed"),
    "pinned": ("warning", "Pinned to one size, where nothing was predicted", "pinned"),
    "confirmed": ("error", "Confirmed", "confirmed"),
    "recompiled": ("warning", "Compiled again, within the limit", "recompiled"),
    "traced": ("good", "Predicted, but traced without a break", "traced without a break"),
    "unreached": (
        "warning",
        "Predicted, but not reached, or hidden by an earlier break",
        "not reached",
    ),
}
"""What the user can't know from a plain run comes first."""
_UNREACHED_SHOWN = 20
_GUARDS_SHOWN = 3


def render_text(results: Sequence[Result], torch: str, report: Report, graphs: int = 0) -> str:
    paint = painter(report.colour)
    lines, totals = [""], []
    for status, (role, heading, noun) in _SECTIONS.items():
        section = [result for result in results if result.status == status]
        if section or status not in ("pinned", "recompiled"):
            totals.append(f"{len(section):,} {noun}")
        if not section:
            continue
        shown = section[:_UNREACHED_SHOWN] if status == "unreached" else section
        lines.append(paint(role, f"{heading}:"))
        inside = report._replace(width=max(report.width - 2, 0))
        lines += [f"  {line}".rstrip() for result in shown for line in _describe(result, inside)]
        if len(shown) < len(section):
            lines.append(f"  and {len(section) - len(shown):,} more")
        if lines[-1]:
            lines.append("")
    under = f" under torch {printable(torch)}" if torch else ""
    lines += wrap(f"{', '.join(totals)}{under}.", report.width)
    if graphs:
        broken = counted(len(real_breaks(results)), "line")
        made = f"Dynamo compiled {counted(graphs, 'graph')}, recompiles included"
        lines += wrap(f"{made}, and broke at {broken}.", report.width)
    return "\n".join([*lines, ""])


def _describe(result: Result, report: Report) -> list[str]:
    mark = " (accepted)" if result.accepted else ""
    recompiles = printable(_recompile_message(result.recompiled)) if result.recompiled else ""
    note = wrap(recompiles, report.width, "  = ", "    ") if recompiles else []
    if finding := result.finding:
        where = show_position(finding.location, report.cwd)
        said = f"{where}: {rule_label(finding)}: {printable(finding.message)}{mark}"
        return [*wrap(said, report.width, "", "  "), *note]
    if pin := result.pin:
        where = f"{printable(relative_path(pin.stack[-1].path, report.cwd))}:{pin.stack[-1].row}"
        return wrap(f"{where}: {printable(_pin_message(pin))}{mark}", report.width, "", "  ")
    if result.problem is None:
        assert result.place
        where = f"{printable(relative_path(result.place[0], report.cwd))}:{result.place[1]}"
        return wrap(f"{where}: {recompiles}", report.width, "", "  ")
    first, *rest = describe(result.problem, report)
    return [*wrap(first + mark, report.width, "", "    "), *rest, *note, ""]


def render_json(results: Sequence[Result], cwd: str) -> str:
    return dump([result_as_json(result, cwd) for result in results])


def result_as_json(result: Result, cwd: str) -> dict[str, object]:
    fields: dict[str, object]
    if finding := result.finding:
        fields = {
            "rule": finding.name,
            "filename": relative_path(finding.location.path, cwd),
            "cell": finding.location.cell or None,
            "row": finding.location.start.row,
            "message": finding.message,
        }
    elif pin := result.pin:
        fields = {
            "rule": None,
            "filename": relative_path(pin.stack[-1].path, cwd),
            "cell": None,
            "row": pin.stack[-1].row,
            "message": _pin_message(pin),
        }
    elif result.problem is None:
        assert result.recompiled
        fields = {
            "rule": None,
            "filename": relative_path(result.recompiled.function.path, cwd),
            "cell": None,
            "row": result.recompiled.function.row,
            "message": _recompile_message(result.recompiled),
        }
    else:
        triaged = as_json(result.problem, cwd)
        triaged["cell"] = None  # A log's frames are never matched to a notebook.
        fields = {key: triaged[key] for key in ("rule", "filename", "cell", "row", "message")}
    if result.recompiled:
        fields["guards"] = [each.said for each in result.recompiled.failures]
    return {"status": result.status, **fields, "accepted": result.accepted}


def _recompile_message(recompiled: Recompiled) -> str:
    name, times = recompiled.function.function, counted(recompiled.times, "time")
    guards = [f"`{each.said}`" for each in recompiled.failures]
    if len(guards) > _GUARDS_SHOWN:
        guards[_GUARDS_SHOWN:] = [f"and {len(guards) - _GUARDS_SHOWN:,} more"]
    limit = ", and then hit the recompile limit" if recompiled.limit else ""
    failed = f". Guards that failed: {', '.join(guards)}" if guards else ""
    return f"`{name}` was recompiled {times}{limit}{failed}"


def _pin_message(pin: Guard) -> str:
    size, _, value = pin.test.removeprefix("Eq(").removesuffix(")").rpartition(", ")
    return f"`{pin.stack[-1].code}` pins {size} to {value}"
