"""Whether each compile call and model class compiles as one graph, why not, and what to do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from dynlint.core.overview import ModuleVerdict, ReadinessVerdict, Stop
from dynlint.core.readiness import Blocker, Readiness
from dynlint.report.changes import changes_as_markdown
from dynlint.report.colour import Role, painter
from dynlint.report.formats.json import place
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import show_line
from dynlint.report.tables.layout import layout_for, markdown_table
from dynlint.report.text import counted, printable
from dynlint.report.wording import gap_in_words
from dynlint.report.wrapping import paragraphs, wrap

_HEADER = ("Verdict", "Model", "Place", "Why")
_ROLES: dict[ReadinessVerdict, Role] = {
    "blocked": "error",
    "conditional": "warning",
    "unknown": "help",
    "ready": "good",
}
_ORDER = list(_ROLES)
_MARGIN = max(map(len, _ORDER)) + 2
_LISTED = 5
_KINDS = {"site": ("compile call", "compile calls"), "class": ("model class", "model classes")}


def render_readiness(report: Report, output_format: str) -> str:
    layout = layout_for(output_format, "the readiness table")
    models = in_order(report.models)
    if layout == "json":
        return dump([_item(model) for model in models])
    if not models:
        return "No compile calls or model classes found.\n"
    if layout == "markdown":
        rows = [
            (m.verdict, m.name, show_line(m.location, report.cwd), "; ".join(reasons(m, report)))
            for m in models
        ]
        body = "\n\n".join([*changes_as_markdown(report), markdown_table(_HEADER, rows)])
    else:
        body = "".join(describe(model, report) for model in models)
    return f"{body}\n{paragraphs(tally(models), report.width)}\n"


def in_order(models: Sequence[Readiness]) -> list[Readiness]:
    """Compile calls lead. Of those that are blocked, the nearest to compiling come first."""
    return sorted(
        models,
        key=lambda m: (m.kind != "site", _ORDER.index(m.verdict), len(m.blockers), m.location),
    )


def describe(model: Readiness, report: Report) -> str:
    return "".join(f"{row}\n" for row in entry(model, report, reasons(model, report)))


def entry(model: Readiness, report: Report, lines: Sequence[str], total: str = "") -> list[str]:
    """The verdict, and beside it the command, the model with its `total`, and the `lines`."""
    paint = painter(report.colour)
    verdict = paint(_ROLES[model.verdict], model.verdict) + " " * (_MARGIN - len(model.verdict))
    name, where = paint("strong", printable(model.name)), show_line(model.location, report.cwd)
    heading = f"{where}  {name}" if model.kind == "site" else f"{name}  {where}"
    texts = [printable(model.command)] if model.command else []
    texts += [f"{heading}: {total}" if total else heading, *lines]
    blank = " " * _MARGIN
    return [
        row
        for index, text in enumerate(texts)
        for row in wrap(text, report.width, blank if index else verdict, f"{blank}  ")
    ]


def tally(models: Sequence[Readiness]) -> str:
    sentences = []
    for kind, nouns in _KINDS.items():
        if counts := Counter(model.verdict for model in models if model.kind == kind):
            parts = ", ".join(f"{counts[each]:,} {each}" for each in _ORDER if counts[each])
            sentences.append(f"{counted(counts.total(), *nouns)}: {parts}.")
    return " ".join(sentences)


def reasons(model: Readiness, report: Report, most: int | None = _LISTED) -> list[str]:
    """The reasons for a verdict, as printable lines. For a blocked model, only its blockers."""
    if model.blockers:
        lines = [_blocker(each, report.cwd) for each in _by_cause(model.blockers)]
        return _first_few(lines, "more blocker", most)
    gaps = [gap_in_words(gap, report.cwd) for gap in model.gaps]
    opening = "blocked if" if gaps else "ready unless"
    conditions = []
    for text, blockers in model.conditions:
        named = [_blocker(each, report.cwd) for each in _by_cause(blockers)[:1]]
        more = f" and {len(blockers) - 1:,} more" if len(blockers) > 1 else ""
        conditions.append(": ".join([f"{opening} {printable(text)}", *named]) + more)
    return _first_few(gaps, "more gap", most) + _first_few(conditions, "more condition", most)


def _by_cause(blockers: Sequence[Blocker]) -> list[Blocker]:
    """One of each rule before a second of any, so that a short list names every cause."""
    seen: Counter[str] = Counter()
    ranked = []
    for blocker in sorted(blockers, key=lambda each: each.location):
        seen[blocker.name] += 1
        ranked.append((seen[blocker.name], blocker))
    kept = sorted(ranked, key=lambda pair: pair[0])
    shown = sorted(kept[:_LISTED], key=lambda pair: (pair[1].name, pair[0]))
    return [blocker for _, blocker in (*shown, *kept[_LISTED:])]


def _blocker(blocker: Blocker, cwd: str) -> str:
    parts = (printable(blocker.name), show_line(blocker.location, cwd), printable(blocker.note))
    return "  ".join(filter(None, parts))


def _first_few(lines: list[str], noun: str, most: int | None) -> list[str]:
    rest = len(lines) - len(lines[:most])
    return [*lines[:most], f"and {counted(rest, noun)}"] if rest > 1 else lines


def _item(model: Readiness) -> dict[str, object]:
    return {
        "name": model.name,
        "command": model.command or None,
        **place(model.location),
        "ready": model.verdict == "ready",
        "blockers": _blocker_items(model.blockers),
        "verdict": model.verdict,
        "kind": model.kind,
        "conditions": [
            {"text": each.text, "blockers": _blocker_items(each.blockers)}
            for each in model.conditions
        ],
        "gaps": [
            {"reason": gap.reason, **place(gap.location), "remedy": gap.remedy}
            for gap in model.gaps
        ],
        "breaks": _stop_items(model.overview.stops),
        "settings": [
            {"flags": flags, "traces": _stop_items(traced), "exposes": _stop_items(exposed)}
            for flags, traced, exposed in model.overview.settings
        ],
        "modules": _module_items(model.overview.modules),
    }


def _stop_items(stops: Sequence[Stop]) -> list[dict[str, object]]:
    return [{"name": each.name, **place(each.location)} for each in stops]


def _module_items(modules: Sequence[ModuleVerdict]) -> list[dict[str, object]]:
    return [
        {
            "name": each.name,
            "class": each.class_name,
            "copies": each.copies,
            "verdict": each.verdict,
            "modules": _module_items(each.children),
        }
        for each in modules
    ]


def _blocker_items(blockers: Sequence[Blocker]) -> list[dict[str, object]]:
    return [{"name": each.name, **place(each.location), "note": each.note} for each in blockers]
