"""What changed since an earlier revision or release, in words."""

from __future__ import annotations

from dynlint.core.changes import Changes, VerdictChange
from dynlint.report.colour import painter
from dynlint.report.markup import escape
from dynlint.report.model import Report
from dynlint.report.places import show_line
from dynlint.report.tables.layout import markdown_table
from dynlint.report.text import counted, printable
from dynlint.report.wording import rule_label

_LISTED = 10
_LISTED_IN_MARKDOWN = 100


def changes_as_text(report: Report) -> str:
    """The counts, and the verdicts that changed. Empty if nothing was compared."""
    if (changes := report.changes) is None:
        return ""
    lines = [painter(report.colour)("strong", headline(changes))]
    rows = [_verdict_row(each, report.cwd) for each in changes.verdicts]
    lines += (
        f"  {old} -> {new}  {place}  {printable(name)}" for name, place, old, new in rows[:_LISTED]
    )
    if len(rows) > _LISTED:
        lines.append(f"  and {len(rows) - _LISTED:,} more")
    return "".join(f"{line}\n" for line in lines)


def changes_as_markdown(report: Report) -> list[str]:
    """Blocks with the counts, the verdicts that changed and the cured findings."""
    if (changes := report.changes) is None:
        return []
    verdicts = [_verdict_row(each, report.cwd) for each in changes.verdicts]
    cured = [(rule_label(f), show_line(f.location, report.cwd), f.scope) for f in changes.cured]
    blocks = [f"**{escape(headline(changes))}**"]
    for header, rows in (
        (("Model", "Place", "Was", "Now"), verdicts),
        (("Cured", "Was at", "In"), cured),
    ):
        blocks += [markdown_table(header, rows[:_LISTED_IN_MARKDOWN]).rstrip("\n")] if rows else []
        if len(rows) > _LISTED_IN_MARKDOWN:
            blocks.append(f"And {len(rows) - _LISTED_IN_MARKDOWN:,} more.")
    return blocks


def headline(changes: Changes) -> str:
    counts = (
        f"{counted(len(changes.new), 'new finding')}, {len(changes.cured):,} cured"
        f" and {len(changes.unchanged):,} unchanged"
    )
    verdicts = f"; {counted(len(changes.verdicts), 'verdict')} changed" * bool(changes.verdicts)
    return f"Since {printable(changes.since)}: {counts}{verdicts}."


def _verdict_row(change: VerdictChange, cwd: str) -> tuple[str, str, str, str]:
    model = change.after or change.before
    assert model
    old, new = (each.verdict if each else "absent" for each in change)
    return model.name, show_line(model.location, cwd), old, new
