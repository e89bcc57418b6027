"""The whole pipeline: settings, discovery, analysis, selection, suppression and baseline."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.findings import Analysis, Finding, InternalError
from dynlint.core.readiness import Model
from dynlint.core.rule_info import UNREADABLE, RuleInfo
from dynlint.core.targets import Target
from dynlint.filter.sift import Sieve, Sifted
from dynlint.judge.merge import merge
from dynlint.project.paths import Inputs, absolute, expand
from dynlint.project.settings import Settings, SettingsFinder
from dynlint.source.refusal import Unreadable

Progress = Callable[[int, int], None]

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Outcome(NamedTuple):
    findings: list[Finding]
    """What to report: selected, and neither suppressed nor in the baseline."""
    sifted: Sifted
    """What was held back, and why."""
    files: list[str]
    target: Target
    models: tuple[Model, ...]
    errors: tuple[InternalError, ...]
    failed: bool
    """Whether a finding is as severe as `fail-on` asks."""
    blocked: bool
    """Whether a model is blocked by something that the project has not accepted."""
    has_roots: bool
    """Whether any compiled code was found in the files, or in those that call them."""


def lint(
    paths: Iterable[str | os.PathLike[str]],
    settings: Mapping[str, object] = _NOTHING,
    **options: Any,
) -> Outcome:
    """Lints once. The arguments are those of `Linter`."""
    return Linter(paths, settings, **options).run()


class Linter:
    """The files and settings of one invocation, which may analyse them more than once.

    `settings` has the keys of a settings file, and wins over it. `overrides` are contents that
    stand in for files. Raises UsageError for a bad path or setting.
    """

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        settings: Mapping[str, object] = _NOTHING,
        *,
        config: str | None = None,
        isolated: bool = False,
        cache: bool = True,
        jobs: int | None = None,
        overrides: Mapping[str, bytes] = _NOTHING,
        use_baseline: bool = True,
        creates_baseline: bool = False,
        verdicts: bool = False,
    ) -> None:
        self.finder = SettingsFinder(settings, config, isolated)
        cwd = self.finder.cwd
        self.overrides = {absolute(path, cwd): data for path, data in overrides.items()}
        given = [os.fspath(path) for path in paths]
        self.inputs = expand(given, self.finder, self.overrides)
        first = absolute(given[0], cwd) if given else cwd
        # What holds for a whole run, such as the output format, comes from the first path.
        self.settings = self.finder.for_folder(
            first if os.path.isdir(first) else os.path.dirname(first)
        )
        self._cache = cache
        self._jobs = jobs
        self._verdicts = verdicts
        self._sieve = Sieve(self.finder, use_baseline, creates_baseline)
        self._groups = self._group(self.inputs.files)
        for each in self._groups or [self.settings]:
            _find_plugins(each)
            self._sieve.prepare(each)
        if any(each.gather("entry-points") for each in self._groups):
            from dynlint.workspace.entry_points import check_entry_points

            check_entry_points(self._groups, self.overrides)

    def run(self, progress: Progress | None = None) -> Outcome:
        analysis = self._analyse(self._groups, self.overrides, progress, may_follow=True)
        unlisted = tuple(map(_unlisted_folder, self.inputs.unlisted.items()))
        analysis = analysis._replace(findings=analysis.findings + unlisted)
        sifted = self._sieve.sift(analysis, self.inputs, self.overrides)
        return Outcome(
            findings=sifted.findings,
            sifted=sifted,
            files=self.inputs.files,
            target=self._target(),
            models=analysis.models,
            errors=analysis.errors,
            failed=any(map(self._fails, sifted.findings)),
            blocked=self._sieve.leaves_blocked(analysis.models, sifted),
            has_roots=analysis.has_roots,
        )

    def relint(self, files: Sequence[str], overrides: Mapping[str, bytes]) -> list[Finding]:
        """What would be reported in `files` if they had these contents."""
        contents = {**self.overrides, **overrides}
        analysis = self._analyse(self._group(files), contents, None, may_follow=False)
        return self._sieve.sift(analysis, Inputs(list(files), [], {}), contents).findings

    def rules(self) -> tuple[RuleInfo, ...]:
        from dynlint.judge.registry import rule_infos

        plugins = (plugin for each in self._groups for plugin in each.gather("plugins"))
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
        progress: Progress | None,
        may_follow: bool,
    ) -> Analysis:
        from dynlint.workspace.run import run

        total, done = sum(map(len, groups.values())), 0
        analyses = []
        for settings, files in groups.items():
            analyses.append(
                run(
                    files,
                    settings.project,
                    settings.options._replace(verdicts=self._verdicts),
                    follow_calls=may_follow and settings.get("follow-calls", False),
                    jobs=self._jobs,
                    cache_dir=settings.cache_dir if self._cache else None,
                    overrides=overrides,
                    progress=progress and _share_of(progress, done, len(files), total),
                )
            )
            done += len(files)
        return analyses[0] if len(analyses) == 1 else merge(analyses)

    def _target(self) -> Target:
        targets = list(dict.fromkeys(each.target for each in self._groups or [self.settings]))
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
