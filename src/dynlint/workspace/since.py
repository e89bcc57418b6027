"""Carries out --since and --since-torch: checks the earlier state too, and keeps what is new.

The earlier state is checked with the same flags, but with the settings files that it had, so a
change to the settings or to a pin shows like any other.
"""

from __future__ import annotations

import os
from collections.abc import Mapping

from dynlint.core.changes import Changes
from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.core.rule_info import UNREADABLE
from dynlint.core.targets import describe_releases
from dynlint.filter.comparison import compare_findings, compare_verdicts
from dynlint.project.files import SETTINGS_FILES
from dynlint.project.keys import check_layer
from dynlint.project.root import lies_in
from dynlint.source import disk
from dynlint.source.discover import SUFFIXES
from dynlint.source.revision import Revision, fork_point
from dynlint.workspace.batch import Batch, Outcome, Progress
from dynlint.workspace.linting import Workspace

_SHORT_COMMIT = 7


class Earlier:
    """An earlier revision, another torch release, or both. Raises UsageError for a bad one."""

    def __init__(self, batch: Batch, revision: str | None, torch: str | None) -> None:
        self._batch = batch
        self._flags = {} if torch is None else {"target-torch": torch}
        self._revision = Revision("", {}, [])
        words = []
        if revision is not None:
            first = batch.paths[0] if batch.paths else batch.finder.cwd
            folder = first if disk.is_folder(first) else os.path.dirname(first)
            self._revision = fork_point(revision, folder)
            short = self._revision.commit[:_SHORT_COMMIT]
            words.append(short if revision.startswith(short) else f"{revision} ({short})")
        if torch is not None:
            try:
                target = check_layer(self._flags, batch.finder.cwd).values["target-torch"]
            except UsageError as error:
                raise UsageError(str(error).replace("--target-torch", "--since-torch", 1)) from None
            words.append(f"torch {describe_releases(target.releases)}")
        self._label = " with ".join(words)

    def compare(
        self, workspace: Workspace, now: Outcome, progress: Progress | None = None
    ) -> Outcome:
        """`now` with only its new findings, and with its `changes`."""
        files, notices = self._earlier_files(), list(self._revision.notices)
        try:
            earlier = self._check(workspace, files, progress)
        except UsageError as error:
            notices.append(f"today's settings stand in for those of {self._label}, since {error}")
            files = {path: data for path, data in files.items() if not self._holds_settings(path)}
            earlier = self._check(workspace, files, progress)
        notices += (
            f"{path} was not fully checked as of {self._label}: {message}"
            for path, message in earlier.errors
        )
        new, unchanged, gone = compare_findings(earlier.findings, now.sifted)
        verdicts = [
            change
            for change in compare_verdicts(earlier.models, now.models)
            if change.after or (change.before and self._is_asked_for(change.before.location.path))
        ]
        changes = Changes(
            self._label,
            tuple(new),
            tuple(self._cured(gone, now)),
            tuple(unchanged),
            tuple(verdicts),
            {p: data for p, data in files.items() if data and p.lower().endswith(SUFFIXES)},
        )
        return self._batch.narrowed(now._replace(notices=[*now.notices, *notices]), changes)

    def _earlier_files(self) -> dict[str, bytes | None]:
        """Leaves in place what today's run was set up with, even if git did not have it then."""
        batch = self._batch
        needed = [batch.finder.given_file] if batch.finder.given_file else []
        for settings in batch.all_settings:
            needed += (*settings.project.search_paths, *settings.gather("plugins"))
        return {
            path: data
            for path, data in self._revision.files.items()
            if data is not None or not any(lies_in(path, x) or lies_in(x, path) for x in needed)
        }

    def _check(
        self, workspace: Workspace, files: Mapping[str, bytes | None], progress: Progress | None
    ) -> Outcome:
        other = workspace.variant(self._flags, self._revision.commit)
        # A finding may have moved here from a file that lay outside the given paths.
        deleted = [
            path
            for path, data in files.items()
            if data and path.lower().endswith(SUFFIXES)
            if not disk.exists(path) and not self._is_asked_for(path)
        ]
        with disk.overlaid(files):
            paths = [path for path in self._batch.paths if disk.exists(path)]
            finder = other.batch([]).finder
            paths += (path for path in deleted if not finder.is_excluded(path))
            return other.check(None if self._batch.only_commands else paths, progress)

    def _holds_settings(self, path: str) -> bool:
        return os.path.basename(path) in SETTINGS_FILES or path == self._batch.finder.given_file

    def _is_asked_for(self, path: str) -> bool:
        return any(lies_in(path, given) for given in self._batch.paths)

    def _cured(self, gone: list[Finding], now: Outcome) -> list[Finding]:
        """Leaves out the findings of files that are now excluded, or could not be checked."""
        every = (*now.findings, *now.sifted.baselined)
        checked = set(now.files) - {f.location.path for f in every if f.code == UNREADABLE[0]}
        checked -= {error.path for error in now.errors}
        return [
            finding
            for finding in gone
            if (path := finding.location.path) in checked
            or (self._is_asked_for(path) and not disk.exists(path))
        ]
