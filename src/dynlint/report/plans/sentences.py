"""The sentences of a plan, shared by the formats. They are printable, with code in backticks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dynlint.core.findings import Effect, Finding
from dynlint.core.locations import Location
from dynlint.core.overview import FULLGRAPH, Setting
from dynlint.report.model import Report
from dynlint.report.places import show_line
from dynlint.report.plans.plan import Plan, PlanStep
from dynlint.report.text import counted, listed, printable
from dynlint.report.wording import advice, gap_in_words

HOW_IT_COUNTS = "Breaks are counted by line; `dynlint confirm` counts a real run's graphs."

_PLACES_NAMED = 5
_ASIDES: dict[Effect, str] = {
    "break": "may break",
    "recompile": "recompiles",
    "dynamic-shape": "if sizes vary",
    "set-up": "set-up",
}


def total(plan: Plan) -> str:
    return counted(plan.lines, noun(plan)) if plan.lines else ""


def noun(plan: Plan) -> str:
    return "break" if all(stop.is_break for stop in plan.model.overview.stops) else "blocker"


def title(step: PlanStep) -> str:
    first = next((each for each in step.findings if each.fix), step.findings[0])
    text = next(iter(advice(first)), printable(first.message))
    return text[:1].upper() + text[1:]


def progress(step: PlanStep, plan: Plan) -> str:
    """What the step gains, or why it matters although it doesn't block the call."""
    if step.blocks:
        return f"{step.before:,} -> {counted(step.after, noun(plan))}"
    first = step.findings[0]
    if first.cost < 0:
        return "not on every run"
    is_for_older = first.effect == "break" and first.severity == "warning"
    return "warning" if is_for_older else _ASIDES.get(first.effect, first.severity)


def problem(finding: Finding) -> str:
    """Its message, without the consequence that the plan's count already gives."""
    return printable(finding.message.removesuffix(", which splits the graph"))


def places(locations: Iterable[Location], cwd: str) -> str:
    """Such as "net.py:4, 7 and 9"."""
    lines = list({(*each[:2], each.start.row): each for each in sorted(locations)}.values())
    named = [
        str(each.start.row) if index and each[:2] == lines[index - 1][:2] else show_line(each, cwd)
        for index, each in enumerate(lines[:_PLACES_NAMED])
    ]
    return listed([*named, *[f"{len(lines) - len(named):,} more"] * (len(lines) > len(named))])


def shortcuts(plan: Plan) -> list[str]:
    """A sentence for each setting under which steps would not be needed."""
    by_outcome: dict[object, list[Setting]] = {}
    for setting in plan.model.overview.settings:
        by_outcome.setdefault((setting.traced, setting.exposed), []).append(setting)
    sentences = []
    for settings in by_outcome.values():
        traced, exposed = ({stop.line for stop in each} for each in settings[0][1:])
        if not (steps := plan.steps_within(settings[0].traced)):
            continue
        numbers = listed([str(step.number) for step in steps])
        # What the code then does with the captured numbers may itself not trace.
        verb = "may" if plan.model.overview.later_gaps else "would"
        sentence = (
            f"In place of step{'s' * (len(steps) > 1)} {numbers}, {_spelt(settings)} {verb} trace"
            f" {counted(len(traced), 'line')} unchanged"
        )
        more = f", but {counted(len(exposed), 'other line')} would then fail" * bool(exposed)
        sentences.append(f"{sentence}{more}.")
    return sentences


def _spelt(settings: Sequence[Setting]) -> str:
    def spell(setting: Setting) -> str:
        if setting.flags == FULLGRAPH:
            return "`fullgraph=True`"
        return f"{listed([f'`{flag}`' for flag in setting.flags])} in `torch._dynamo.config`"

    first, *others = map(spell, settings)
    return first + "".join(f" (or {each})" for each in others)


def left_out(plan: Plan, report: Report) -> list[str]:
    """A sentence for each kind of blocking line that has no step."""
    sentences = []
    if count := len(plan.accepted):
        old = f"unchanged since {printable(report.changes.since)}, " if report.changes else ""
        verb = "is" if count == 1 else "are"
        sentences.append(f"{counted(count, noun(plan))} {verb} {old}suppressed or in the baseline.")
    if stops := plan.unreported:
        where = places((stop.location for stop in stops), report.cwd)
        sentences.append(f"Outside the selected rules or the checked files: {where}.")
    return sentences


def not_followed(plan: Plan, cwd: str, most: int | None) -> list[str]:
    lines = [f"Not checked: {gap_in_words(gap, cwd)}" for gap in plan.gaps[:most]]
    if len(lines) < len(plan.gaps):
        lines[-1] += f" (and {counted(len(plan.gaps) - len(lines), 'more gap')})"
    return [f"{line}." for line in lines]
