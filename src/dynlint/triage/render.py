"""Problems as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import groupby

from dynlint.report.colour import painter
from dynlint.report.formats import full
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import relative_path, show_path
from dynlint.report.snippets.excerpt import line_reader
from dynlint.report.text import counted, printable
from dynlint.report.wrapping import wrap
from dynlint.triage.frames import Frame
from dynlint.triage.problems import Problem

_BREAK_PAGE = "https://meta-pytorch.github.io/compile-graph-break-site/gb/gb{:04}.html"
_CALLERS_SHOWN = 4

NOTHING_FOUND = """\
Nothing in this log is recognisable as a torch.compile or export problem.
To log graph breaks and recompiles, run with TORCH_LOGS=graph_breaks,recompiles.
"""


def render_json(problems: Sequence[Problem], cwd: str) -> str:
    return dump([as_json(problem, cwd) for problem in problems])


def as_json(problem: Problem, cwd: str) -> dict[str, object]:
    place, said = problem.place, problem.event.said
    return {
        "kind": problem.kind,
        "rule": problem.rule,
        "filename": relative_path(place.path, cwd) if place else None,
        "row": place.row if place else None,
        "message": _cause(problem) + (f". Torch said: {said}" if said else ""),
        "count": problem.times,
    }


def render_text(problems: Sequence[Problem], report: Report) -> str:
    if not problems:
        return NOTHING_FOUND
    blocks = ["\n".join(describe(problem, report)) + "\n\n" for problem in problems]
    seen = sum(problem.times for problem in problems)
    repeats = f", logged {counted(seen, 'time')}" if seen > len(problems) else ""
    return f"{''.join(blocks)}{counted(len(problems), 'problem')}{repeats}.\n"


def describe(problem: Problem, report: Report) -> list[str]:
    paint = painter(report.colour)
    if problem.finding:
        # The log's own call chain and release stand in for the predicted ones.
        shown = problem.finding._replace(trace=(), roots=(), releases=())
        lines = full.describe(shown, report, line_reader(report.overrides))
        place = next(line for line in lines if line.lstrip().startswith(paint("gutter", "-->")))
        blank = " " * (len(place) - len(place.lstrip()))
        help_label = paint("help", "help")
        at = next((n for n, line in enumerate(lines) if line.startswith(help_label)), None)
        head, tail = (lines, []) if at is None else (lines[:at], lines[at:])
    else:
        head, blank = _excerpt(problem, report)
        tail = []
    bullet = paint("gutter", f"{blank} =")
    notes = [x for n in _notes(problem, report.cwd) for x in wrap(n, report.width, f"{bullet} ")]
    tail = tail or wrap(problem.advice.rewrite, report.width, f"{paint('help', 'help')}: ")
    return [*head, *notes, *tail]


def _excerpt(problem: Problem, report: Report) -> tuple[list[str], str]:
    paint = painter(report.colour)
    label = paint("error", _rule_label(problem.rule) if problem.rule else problem.kind)
    lines = wrap(
        f"{label}: {paint('strong', printable(_cause(problem)))}", report.width, "", "    "
    )
    place = problem.place
    blank = " " * len(str(place.row)) if place else " "
    if place:
        function = f" in {printable(place.function)}" if place.function else ""
        lines.append(f"{blank}{paint('gutter', '-->')} {_position(place, report.cwd)}{function}")
        if place.code:
            lines.append(f"{paint('gutter', f'{place.row} |')} {printable(place.code)}")
    return lines, blank


def _cause(problem: Problem) -> str:
    operator = problem.event.operator
    return problem.advice.cause + (f" (operator {operator})" if operator else "")


def _notes(problem: Problem, cwd: str) -> list[str]:
    event = problem.event
    notes = []
    if not event.stack:
        inside = event.innermost
        where = f"; it stops in {_position(inside, cwd)}" if inside else ""
        notes.append(f"the log names no line of your code{where}")
    elif not event.exact:
        notes.append("the log names only the compiled function or its caller, not a line within")
    if chain := _chain(event.stack, cwd):
        notes.append(chain)
    if event.said:
        notes.append(f"torch said: {printable(event.said)}")
    if problem.others:
        notes.append(f"also at this line: {', '.join(map(_rule_label, problem.others))}")
    if problem.times > 1:
        notes.append(f"logged {counted(problem.times, 'time')}")
    if event.break_id is not None:
        notes.append(_BREAK_PAGE.format(event.break_id))
    return notes


def _chain(stack: Sequence[Frame], cwd: str) -> str:
    # A function that resumed after breaks is logged once for each.
    calls = [list(run)[-1] for _, run in groupby(stack, key=lambda f: (f.path, f.function))]
    if len(calls) < 2:
        return ""
    *callers, last = calls
    links = [f"{printable(f.function)} ({_position(f, cwd)})".lstrip() for f in callers]
    if len(links) > _CALLERS_SHOWN:
        links[:-_CALLERS_SHOWN] = ["..."]
    return f"called through {' -> '.join([*links, printable(last.function) or 'here'])}"


def _position(frame: Frame, cwd: str) -> str:
    return f"{show_path(frame.path, cwd)}:{frame.row}"


def _rule_label(name: str) -> str:
    return f"{_codes().get(name, '')} {name}".lstrip()


@cache
def _codes() -> dict[str, str]:
    from dynlint.judge.registry import rule_infos

    return {rule.name: rule.code for rule in rule_infos()}
