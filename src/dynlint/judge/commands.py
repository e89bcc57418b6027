"""What is said of a program beyond its verdicts: its command, a refusal, or a run cut short."""

from __future__ import annotations

import os

from dynlint.core.findings import Analysis, Finding
from dynlint.core.readiness import Gap, Readiness
from dynlint.core.rule_info import REFUSED_COMMAND
from dynlint.infer.domain.roots import CompileSite
from dynlint.infer.roots.runs import ProgramRun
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
            f"this would refuse `{command.text}`: {reason}",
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


def with_program(program: Module, sites: set[CompileSite], analysis: Analysis) -> Analysis:
    reached = {site.module.source.locate(site.node) for site in sites}
    models = (
        each._replace(programs=(program.path,)) if each.location in reached else each
        for each in analysis.models
    )
    return analysis._replace(models=tuple(models))
