"""The workspace: files or unsaved texts go in, and results come out."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from types import MappingProxyType
from typing import Any

from dynlint.filter.sift import Sieve
from dynlint.project.paths import absolute
from dynlint.project.settings import SettingsFinder
from dynlint.source.file import Unreadable, read_source
from dynlint.workspace.batch import Batch, Outcome, Progress, RunOptions
from dynlint.workspace.cache.resident import ResidentState
from dynlint.workspace.stack import on_deep_stack

Paths = Iterable[str | os.PathLike[str]]

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Workspace:
    """Checks files as they are at each call, so it need not be told of changes on disk.

    `settings` has the keys of a settings file, and overrides that file. A `resident` workspace
    keeps parsed files between runs, and results too if there is no `cache` on disk. A workspace
    that is not `trusted` runs no plugin that a settings file names. It serves one call at a time.
    """

    def __init__(
        self,
        settings: Mapping[str, object] = _NOTHING,
        *,
        config: str | None = None,
        isolated: bool = False,
        cache: bool = True,
        jobs: int | None = None,
        use_baseline: bool = True,
        creates_baseline: bool = False,
        verdicts: bool = False,
        shows_findings: bool = True,
        resident: bool = True,
        trusted: bool = True,
    ) -> None:
        self._settings = settings
        self._config = config
        self._trusted = trusted
        self._isolated = isolated
        self._use_baseline = use_baseline
        self._creates_baseline = creates_baseline
        self._checks_entry_points = True
        state = ResidentState() if resident else None
        self._run_options = RunOptions(cache, jobs, verdicts, state, shows_findings=shows_findings)
        self._texts: dict[str, bytes] = {}

    def variant(self, settings: Mapping[str, object], commit: str) -> Workspace:
        """A workspace with more settings and no baseline, for the files of an earlier `commit`.

        It reuses this one's results, and keeps those of the commit apart from them.
        """
        other = copy.copy(self)
        other._settings = {**self._settings, **settings}
        other._use_baseline = other._checks_entry_points = False
        other._run_options = self._run_options._replace(cache_branch=commit)
        return other

    def set_text(self, path: str | os.PathLike[str], data: bytes) -> None:
        """`data` stands in for the file, which need not exist, until `drop_text`."""
        self._texts[absolute(os.fspath(path), os.getcwd())] = data

    def drop_text(self, path: str | os.PathLike[str]) -> None:
        path = absolute(os.fspath(path), os.getcwd())
        self._texts.pop(path, None)
        if self._run_options.resident:
            self._run_options.resident.callers.pop(path, None)

    def fault_in(self, path: str, data: bytes) -> Unreadable | None:
        """Why `data` would not parse. If it does, a resident workspace keeps the tree."""
        resident = self._run_options.resident
        with resident.parse_cache.in_use() if resident else nullcontext():
            try:
                on_deep_stack(lambda: read_source(path, data))
            except Unreadable as fault:
                return fault.with_traceback(None)
        return None

    def batch(self, paths: Paths, is_whole: bool = False) -> Batch:
        """Finds the files and reads their settings. Raises UsageError for a bad path or setting.

        `is_whole` asks for the whole project too: what its commands reach, or else this folder.
        """
        finder = SettingsFinder(self._settings, self._config, self._isolated, self._trusted)
        sieve = Sieve(finder, self._use_baseline, self._creates_baseline)
        given = [os.fspath(path) for path in paths]
        batch = Batch(given, finder, sieve, self._texts, self._run_options, is_whole)
        if self._checks_entry_points:
            batch.check_entry_points()
        return batch

    def check(self, paths: Paths | None, progress: Progress | None = None) -> Outcome:
        """None stands for the whole project."""
        return self.batch(paths or (), paths is None).run(progress)


def lint(paths: Paths | None, settings: Mapping[str, object] = _NOTHING, **options: Any) -> Outcome:
    """Checks once. The options are those of `Workspace`."""
    return Workspace(settings, resident=False, **options).check(paths)
