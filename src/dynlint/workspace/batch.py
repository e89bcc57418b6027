"""Checks some files from start to end: settings, analysis, selection, suppression and baseline.

The files of one command may belong to several projects and have different settings. A `Batch`
groups them into jobs that can be analysed together, joins the results, and filters them into the
`Outcome` that the command line or the editor shows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.changes import Changes
from dynlint.core.errors import UsageError
from dynlint.core.findings import Analysis, Finding, InternalError
from dynlint.core.locations import Location
from dynlint.core.readiness import Readiness
from dynlint.core.rule_info import UNREADABLE, UNUSED_SUPPRESSION, RuleInfo
from dynlint.core.targets import Target
from dynlint.filter.sift import Sieve, Sifted, places_of_blockers
from dynlint.judge.merge import located_in, merge
from dynlint.project.paths import Inputs, absolute, expand
from dynlint.project.settings import Settings, SettingsFinder
from dynlint.source import disk
from dynlint.source.refusal import Unreadable
from dynlint.workspace import commands
from dynlint.workspace.cache.resident import ResidentState
from dynlint.workspace.garbage import swept
from dynlint.workspace.parallel.projects import Job, side_by_side
from dynlint.workspace.stack import on_deep_stack

if TYPE_CHECKING:
    from dynlint.workspace.probing import Known
    from dynlint.workspace.run import Extent

Progress = Callable[[int, int], None]

_NAMED = 8
_PROBED = 4


class RunOptions(NamedTuple):
    """How a workspace runs its analyses."""

    cache: bool
    jobs: int | None
    verdicts: bool
    resident: ResidentState | None
    cache_branch: str = ""
    """Names a part of the cache that is written in place of the main one, and read before it."""
    shows_findings: bool = True
    """If not, no time is spent on the rewrites of what a command reaches."""


class Outcome(NamedTuple):
    findings: list[Finding]
    """What to report: selected, and neither suppressed nor in the baseline."""
    sifted: Sifted
    """What was held back, and why."""
    files: list[str]
    target: Target
    models: tuple[Readiness, ...]
    sites: tuple[Location, ...]
    """The compile calls in the files, and in those that read them."""
    errors: tuple[InternalError, ...]
    failed: bool
    """Whether a finding is as severe as `fail-on` asks."""
    blocked: bool
    """Whether a model is blocked by something that the project has not accepted."""
    has_roots: bool
    """Whether any compiled code was found in the files, or in those that call them."""
    unchecked: int
    """How many of the files could not be checked in full."""
    notices: list[str]
    """Warnings about what the run did not look at."""
    changes: Changes | None = None
    """If the run was compared with an earlier one. `findings` then holds only the new ones."""


class Batch:
    """The files that some paths stand for, which may be analysed more than once.

    `overrides` are contents that stand in for files. Raises UsageError for a bad path or setting.
    """

    def __init__(
        self,
        given: Sequence[str],
        finder: SettingsFinder,
        sieve: Sieve,
        overrides: Mapping[str, bytes],
        run_options: RunOptions,
        is_whole: bool = False,
    ) -> None:
        self.finder = finder
        self.overrides = overrides
        cwd = finder.cwd
        # What holds for a whole run, such as the output format, comes from the first path.
        self.settings = finder.for_path(absolute(given[0], cwd) if given and not is_whole else cwd)
        self.only_commands = is_whole and bool(self.settings.get("commands"))
        given = [] if self.only_commands else [".", *given] if is_whole else given
        with disk.overlaid(overrides):
            self.inputs = expand(given, finder)
            self._commands = commands.programs_of(self.settings, bool(run_options.cache_branch))
        self.paths = [absolute(path, cwd) for path in given]
        self._run_options = run_options
        self._sieve = sieve
        self._groups = self._group(self.inputs.files)
        for each in self.all_settings:
            _find_plugins(each)
            self._sieve.prepare(each)

    def check_entry_points(self) -> None:
        """Raises UsageError for one that the project lacks."""
        if any(each.gather("entry-points") for each in self._groups):
            from dynlint.workspace.entry_points import check_entry_points

            with disk.overlaid(self.overrides):
                check_entry_points(self._groups)

    @property
    def all_settings(self) -> list[Settings]:
        """Each of the settings that hold for one of the files."""
        return list(self._groups) or [self.settings]

    def run(self, progress: Progress | None = None) -> Outcome:
        analysis, unread = self._analyse(self._groups, self.overrides, progress, may_follow=True)
        return self._outcome(self._with_commands(analysis, self.overrides), unread)

    def _follow(self, overrides: Mapping[str, bytes]) -> Analysis:
        cache, _, _, resident, cache_branch, _ = self._run_options
        return commands.follow(
            self._commands, self.settings, overrides, cache, cache_branch, resident
        )

    def _with_commands(self, analysis: Analysis, overrides: Mapping[str, bytes]) -> Analysis:
        """Adds what the commands reach: all of it, or else what lies in the files."""
        if not self._commands:
            return analysis
        reached = self._follow(overrides)

        if not self.only_commands:
            return commands.joined(analysis, located_in(reached, set(self.inputs.files)))
        # A rewrite must hold for every caller, which no one command shows.
        files = sorted(
            {each.location.path for each in reached.findings if each.severity == "error"}
        )
        return (
            commands.with_rewrites(reached, self._analyse(self._group(files), overrides)[0])
            if files and self._run_options.shows_findings
            else reached
        )

    def quick_pass(self, rewrites: bool = False) -> Outcome:
        """A quick forecast of `run`, for a resident workspace's unsaved texts.

        It analyses the files and the few callers that gave their findings last time, and takes
        the rest of the project to be as it was. So a rewrite in it may not hold for every caller,
        and none is looked for unless `rewrites` are wanted.
        """
        extent: Extent = "covering callers" if rewrites else "draft"
        analysis, unread = self._analyse(self._groups, self.overrides, extent=extent)
        outcome = self._outcome(self._with_commands(analysis, self.overrides), unread)
        resident = self._run_options.resident
        if resident and all(resident.knows_all_callers(path) for path in self.inputs.files):
            return outcome
        # A suppression comment may be needed for a caller that has not been analysed yet.
        kept = [each for each in outcome.findings if each.code != UNUSED_SUPPRESSION[0]]
        return outcome._replace(findings=kept)

    def verdicts(self) -> tuple[Readiness, ...]:
        """The verdicts on the files' own classes and compile calls. No caller is analysed."""
        analysis = self._analyse(self._groups, self.overrides, extent="no callers")[0]
        return self._with_commands(analysis, self.overrides).models

    def values(self) -> dict[Location, list[Known]]:
        """What is known of each expression in the first file, once it has been checked."""
        from dynlint.workspace.probing import values_in
        from dynlint.workspace.tasks import project_of

        resident = self._run_options.resident
        path = next(iter(self.inputs.files), "")
        if resident is None or path not in resident.callers:
            return {}
        project, covering, readers, _ = resident.callers[path]
        near = list(dict.fromkeys([path, *covering, *readers]))[:_PROBED]
        units = [(unit, project_of(unit, project)) for unit in near]
        options = self.finder.for_file(path).options
        with resident.parse_cache.in_use(), disk.overlaid(self.overrides):
            return on_deep_stack(lambda: values_in(path, units, options))

    def _outcome(self, analysis: Analysis, unread: set[str]) -> Outcome:
        unlisted = tuple(map(_unlisted_folder, self.inputs.unlisted.items()))
        analysis = analysis._replace(findings=analysis.findings + unlisted)
        # An unread file or a missing package can hide a finding that is still there.
        in_doubt = bool(unread or unlisted or self._not_found(analysis))
        with disk.overlaid(self.overrides):
            sifted = self._sieve.sift(analysis, self.inputs, in_doubt, self.only_commands)
        return Outcome(
            findings=sifted.findings,
            sifted=sifted,
            files=commands.files_of(self._commands, analysis)
            if self.only_commands
            else self.inputs.files,
            target=self.target(),
            models=analysis.models,
            sites=analysis.sites,
            errors=analysis.errors,
            failed=any(map(self._fails, sifted.findings)),
            blocked=self._sieve.leaves_blocked(analysis.models, sifted),
            has_roots=analysis.has_roots,
            unchecked=len(unread.intersection(self.inputs.files)),
            notices=self._notices(analysis),
        )

    def narrowed(self, outcome: Outcome, changes: Changes) -> Outcome:
        """The outcome that reports, and fails on, only what is new."""
        newly_blocked = [after for _, after in changes.verdicts if after and after.blockers]
        blockers = {
            (each.name, each.location) for model in outcome.models for each in model.blockers
        }
        has_new_blocker = not blockers.isdisjoint(places_of_blockers(changes.new))
        return outcome._replace(
            findings=list(changes.new),
            failed=any(map(self._fails, changes.new)),
            blocked=has_new_blocker or self._sieve.leaves_blocked(newly_blocked, outcome.sifted),
            changes=changes,
        )

    def relint(self, files: Sequence[str], overrides: Mapping[str, bytes]) -> list[Finding]:
        """What would be reported in `files` if they had these contents."""
        contents = {**self.overrides, **overrides}
        analysis, unread = self._analyse(self._group(files), contents)
        inputs = Inputs(list(files), [], {})
        if self.only_commands:
            reached = located_in(self._follow(contents), set(files))
            analysis, inputs = commands.with_rewrites(reached, analysis), self.inputs
        with disk.overlaid(contents):
            return self._sieve.sift(analysis, inputs, bool(unread)).findings

    def rules(self) -> tuple[RuleInfo, ...]:
        from dynlint.judge.registry import rule_infos

        plugins = (plugin for each in self.all_settings for plugin in each.gather("plugins"))
        return rule_infos(tuple(dict.fromkeys(plugins)))

    def _group(self, files: Iterable[str]) -> dict[Settings, list[str]]:
        groups: dict[Settings, list[str]] = {}
        for path in files:
            groups.setdefault(self.finder.for_file(path), []).append(path)
        return groups

    def _analyse(
        self,
        groups: Mapping[Settings, Sequence[str]],
        overrides: Mapping[str, bytes],
        progress: Progress | None = None,
        may_follow: bool = False,
        extent: Extent = "all callers",
    ) -> tuple[Analysis, set[str]]:
        """The joined analysis, and the files that could not be analysed, callers among them."""
        from dynlint.workspace.run import run

        cache, workers, verdicts, resident, cache_branch, _ = self._run_options
        unread: set[str] = set()
        # The projects of a checkout may call one another, so they are analysed together.
        jobs: dict[Job, list[str]] = {}
        for settings, files in groups.items():
            job = Job(
                settings.checkout,
                settings.options._replace(verdicts=verdicts or extent == "no callers"),
                may_follow and settings.get("follow-calls", False),
                settings.cache_dir if cache else None,
                cache_branch,
            )
            jobs.setdefault(job, []).extend(files)
        total, done = sum(map(len, groups.values())), 0
        analyses: dict[Job, Analysis] = {}
        if len(jobs) > 1 and not resident:
            for job, (analysis, failed) in side_by_side(jobs, overrides, workers):
                analyses[job] = analysis
                unread |= failed
                done += len(jobs[job])
                if progress:
                    progress(done, total)
        for job, files in swept([each for each in jobs.items() if each[0] not in analyses]):
            analyses[job] = run(
                files,
                job.project,
                job.options,
                follow_calls=job.follow_calls,
                jobs=workers,
                cache_dir=job.cache_dir,
                cache_branch=job.cache_branch,
                resident=resident,
                extent=extent,
                on_unread=unread.add,
                overrides=overrides,
                progress=progress and _share_of(progress, done, len(files), total),
            )
            done += len(files)
        in_order = [analyses[job] for job in jobs]
        return in_order[0] if len(in_order) == 1 else merge(in_order), unread

    def _notices(self, analysis: Analysis) -> list[str]:
        notices = list(self.inputs.notices)
        is_explicit = self.settings.get("roots") == "explicit"
        if is_explicit and self.inputs.files and not analysis.has_roots:
            notices.append(
                "no compile call or entry point reaches these files, so nothing was checked"
            )
        reaching = {model.command for model in analysis.models}
        idle = [
            each.text for each in self._commands if self.only_commands and each.text not in reaching
        ]
        notices += [f"`{text}` was not seen to reach a compile call" for text in idle]
        if missing := self._not_found(analysis):
            more = f" and {len(missing) - _NAMED} more" if len(missing) > _NAMED else ""
            notices.append(
                f"found no environment with torch, so calls into {', '.join(missing[:_NAMED])}"
                f"{more} were not followed; name one with --python, or say --python none"
            )
        return notices

    def _not_found(self, analysis: Analysis) -> Sequence[str]:
        """The packages that are missing only for want of an environment."""
        lacks = any(each.lacks_environment for each in self.all_settings)
        return sorted(set(analysis.missing)) if lacks else ()

    def target(self) -> Target:
        targets = list(dict.fromkeys(each.target for each in self.all_settings))
        if len(targets) == 1:
            return targets[0]
        releases = tuple(sorted({release for target in targets for release in target.releases}))
        origins = list(dict.fromkeys(target.origin for target in targets))
        return Target(releases, f"by project: {'; '.join(origins[:3])}")

    def _fails(self, finding: Finding) -> bool:
        fail_on = self.finder.for_file(finding.location.path).get("fail-on")
        return finding.severity == "error" or fail_on == "warning"


def _find_plugins(settings: Settings) -> None:
    """Raises UsageError for a plugin that is not there, naming where it was asked for."""
    for layer in settings.layers:
        if plugins := layer.values.get("plugins"):
            from dynlint.judge.registry import plugin_files

            try:
                plugin_files(plugins)
            except UsageError as error:
                raise UsageError(f"{layer.where('plugins')}: {error}") from None


def _share_of(progress: Progress, before: int, files: int, total: int) -> Progress:
    """Maps one project's progress, in whatever units, to its share of all the files."""
    return lambda done, out_of: progress(before + files * done // max(out_of, 1), total)


def _unlisted_folder(item: tuple[str, str]) -> Finding:
    refusal = Unreadable(f"cannot list this folder: {item[1]}", path=item[0])
    return Finding(*UNREADABLE, "unchecked", "error", refusal.message, refusal.location)
