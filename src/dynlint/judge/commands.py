"""What is said of a program beyond its verdicts: its command, a refusal, or a run cut short."""

from __future__ import annotations

import ast
import os
from collections.abc import Sequence

from dynlint.core.findings import Analysis, Finding, Note
from dynlint.core.readiness import Gap, Readiness
from dynlint.core.rule_info import REFUSED_COMMAND
from dynlint.infer.roots.runs import ProgramRun, Runs
from dynlint.judge import gaps
from dynlint.launch.command.line import Command
from dynlint.semantic.module import Module

_MAX_CONFIGS_NAMED = 2


def as_run_by(command: Command, program: Module, run: ProgramRun, analysis: Analysis) -> Analysis:
    unread = [gaps.unread_config(each) for each in run.unread_configs[:_MAX_CONFIGS_NAMED]]
    models = tuple(_with_likely_cause(each, unread) for each in analysis.models)
    if run.cut_short_at:
        module, node, _ = run.cut_short_at
        place = module.source.locate(node)
        gap = Gap(
            "the program takes more steps than dynlint follows, and the rest of it wasn't judged",
            place,
            "give a command with a smaller model, or run it under `dynlint confirm`",
        )
        whole = Readiness(os.path.basename(program.path), place, (), "site")
        models = tuple(each._replace(gaps=(*each.gaps, gap)) for each in models or (whole,))
    refusals = [
        Finding(
            *REFUSED_COMMAND,
            "unchecked",
            "error",
            f"the program would refuse `{command.text}`: {reason}",
            module.source.locate(node),
            suggestion="correct the command",
        )
        for module, node, reason in run.refusals
    ]
    return analysis._replace(
        findings=(*analysis.findings, *refusals),
        models=tuple(each._replace(command=command.text) for each in models),
    )


def _with_likely_cause(model: Readiness, unread: list[Gap]) -> Readiness:
    """A value of unknown origin most likely came from a config that couldn't be read."""
    remedies = {gap.remedy for gap in model.gaps}
    if remedies.isdisjoint(gaps.FOR_ANY_VALUE):
        return model
    return model._replace(gaps=(*(g for g in unread if g.remedy not in remedies), *model.gaps))


def with_program(
    program: Module, runs: Runs, entry_points: Sequence[str], analysis: Analysis
) -> Analysis:
    reached = {site.module.source.locate(site.node) for site in runs.reached_by_program}
    verdicts = {each.verdict for each in analysis.models if each.kind == "site"}
    if reached and verdicts == {"ready"} and not entry_points:
        analysis = _as_a_ready_program(program, runs.run_by_program, analysis)
    models = (
        each._replace(programs=(program.path,)) if each.location in reached else each
        for each in analysis.models
    )
    return analysis._replace(models=tuple(models))


def _as_a_ready_program(program: Module, used: set[ast.AST], analysis: Analysis) -> Analysis:
    """An error in a class that the program uses is one that its compile calls don't run into.

    A class that it never builds may be there for other programs, and keeps its errors.
    """
    own = [each for each in ast.walk(program.source.tree) if isinstance(each, ast.ClassDef)]
    classes = {each.name for each in own if not used.isdisjoint(each.body)}
    note = Note("this program's compile calls don't run into it")

    def lowered(finding: Finding) -> Finding:
        owners = {root.split(".")[-2:][0] for root in finding.roots}
        if finding.severity != "error" or finding.sites or not (owners and owners <= classes):
            return finding
        return finding._replace(severity="warning", evidence=(*finding.evidence, note))

    return analysis._replace(findings=tuple(map(lowered, analysis.findings)))
