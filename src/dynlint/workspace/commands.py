"""Follows the commands that a project is run with, each to the compile calls that it reaches."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from dynlint.core.errors import UsageError
from dynlint.core.findings import Analysis
from dynlint.core.options import CommandLine
from dynlint.judge.merge import merge
from dynlint.project.settings import Settings
from dynlint.workspace.cache.resident import ResidentState

if TYPE_CHECKING:
    from dynlint.launch.command.line import Command


def programs_of(settings: Settings, is_earlier: bool) -> dict[CommandLine, Command]:
    """Raises UsageError for a line that starts no program, unless an earlier revision lacks it."""
    programs = {}
    for line in settings.get("commands", ()):
        from dynlint.launch.command.line import parse_command

        with suppress(*[UsageError] * is_earlier):
            programs[line] = parse_command(line.text, line.folder, settings.checkout)
    return programs


def files_of(commands: Mapping[CommandLine, Command], analysis: Analysis) -> list[str]:
    """The programs, and the files in which they have a compile call or a finding."""
    places = [*analysis.sites, *(each.location for each in analysis.findings)]
    return sorted({*(each.file for each in commands.values()), *(each.path for each in places)})


def follow(
    commands: Mapping[CommandLine, Command],
    settings: Settings,
    overrides: Mapping[str, bytes],
    cache: bool,
    cache_branch: str,
    resident: ResidentState | None,
) -> Analysis:
    from dynlint.workspace.run import run

    return merge(
        run(
            [command.file],
            settings.checkout,
            settings.options._replace(command=line),
            follow_calls=True,
            jobs=1,
            cache_dir=settings.cache_dir if cache else None,
            cache_branch=cache_branch,
            overrides=overrides,
            resident=resident,
            extent="no callers",
        )
        for line, command in commands.items()
    )


def joined(general: Analysis, reached: Analysis) -> Analysis:
    """A command's verdict on a compile call replaces the one that was made without it."""
    judged = {model.location for model in reached.models}
    models = tuple(model for model in general.models if model.location not in judged)
    return merge([general._replace(models=models), with_rewrites(reached, general)])


def with_rewrites(reached: Analysis, general: Analysis) -> Analysis:
    """Gives each finding the rewrite that an analysis of all its callers found."""
    fixes = {(each.location, each.code): each.fix for each in general.findings}
    findings = (
        each._replace(fix=fixes.get((each.location, each.code))) for each in reached.findings
    )
    return reached._replace(findings=tuple(findings))
