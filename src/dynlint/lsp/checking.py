"""Asks the workspace about the open documents. All of it runs on the analyst's thread."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.core.fixes import Edit
from dynlint.core.locations import Location
from dynlint.core.readiness import Readiness
from dynlint.core.rule_info import UNREADABLE, RuleInfo
from dynlint.fix.passes import fix_files
from dynlint.lsp.documents import Document
from dynlint.lsp.options import Options
from dynlint.lsp.revisions import edits_between, still_in_place
from dynlint.project.settings import WITHHELD
from dynlint.source.file import Unreadable, is_notebook
from dynlint.workspace.batch import Batch, Progress
from dynlint.workspace.linting import Workspace
from dynlint.workspace.probing import Known

_Placed = TypeVar("_Placed", Finding, Readiness)

# An excluded file stays excluded when it is opened.
_DEFAULTS = {"force-exclude": True}
_ALWAYS = {"follow-calls": False}


class Checked(NamedTuple):
    document: Document
    findings: Sequence[Finding] = ()
    sites: Sequence[Readiness] = ()
    problems: Sequence[str] = ()
    """Why it was not checked."""
    rules: Sequence[RuleInfo] = ()
    is_complete: bool = False
    """Whether every caller has been analysed. Only then may a rewrite be offered."""


class Checker:
    def __init__(self, options: Options, notify: Callable[[str, bool], None]) -> None:
        self.options = options
        self.workspace = Workspace(
            {**_DEFAULTS, **options.settings, **_ALWAYS},
            config=options.config,
            cache=options.cache,
            jobs=options.jobs,
            trusted=options.allow_plugins,
        )
        self._notify = notify
        self._documents: dict[str, Document] = {}
        self._faults: dict[str, Unreadable] = {}
        self._last_good: dict[str, Checked] = {}
        self._values: dict[str, Mapping[Location, list[Known]]] = {}

    def take(self, documents: Mapping[str, Document]) -> None:
        """Takes the open texts. For one that does not parse, the last that did stays in use."""
        for path in self._documents.keys() - documents.keys():
            self.workspace.drop_text(path)
            for table in (self._documents, self._faults, self._last_good):
                table.pop(path, None)
        for path, document in documents.items():
            if self._documents.get(path) is not document:
                # A notebook's other cells are checked whatever one of them holds.
                fault = None if is_notebook(path) else self.workspace.fault_in(path, document.data)
                if fault:
                    self._faults[path] = fault
                else:
                    self._faults.pop(path, None)
                    self.workspace.set_text(path, document.data)
                self._documents[path] = document
        self._values.clear()

    def quick_pass(self, path: str) -> list[Checked]:
        return self._check([path], None, thorough=False)

    def with_rewrites(self, checked: Checked) -> Checked:
        """Repeats the quick pass with rewrites, to tell which findings are likely to get one."""
        outcome = self.workspace.batch([checked.document.path]).quick_pass(rewrites=True)
        return checked._replace(findings=outcome.findings)

    def check_all(self, progress: Progress | None = None) -> list[Checked]:
        return self._check(list(self._documents), progress, thorough=True)

    def classes(self, path: str) -> list[Readiness]:
        """A file's model classes. While its text does not parse, they keep their last verdicts."""
        good = self._last_good.get(path)
        if good is None or good.problems:
            return []
        models = self.workspace.batch([path]).verdicts()
        own = [each for each in models if each.kind == "class" and each.location.path == path]
        return self._in_place(own, good) if path in self._faults else own

    def values(self, path: str) -> Mapping[Location, list[Known]]:
        good = self._last_good.get(path)
        if good is None or good.problems or path in self._faults:
            return {}
        if path not in self._values:
            self._values = {path: self.workspace.batch([path]).values()}
        return self._values[path]

    def safe_fixes(self, path: str) -> list[Edit]:
        """What `--fix` would do to the text."""
        if path in self._faults or path not in self._documents:
            return []
        batch = self.workspace.batch([path])
        findings = batch.run().findings
        fixed = fix_files(
            findings, batch.relint, files=[path], unsafe=False, overrides=batch.overrides
        )
        change = fixed.changes.get(path)
        return edits_between(self._documents[path], change.after) if change else []

    def _check(
        self, paths: Sequence[str], progress: Progress | None, thorough: bool
    ) -> list[Checked]:
        found = [self._broken(path) for path in paths if path in self._faults]
        if sound := [path for path in paths if path not in self._faults]:
            for checked in self._analyse(sound, progress, thorough):
                found.append(checked)
                self._last_good[checked.document.path] = checked
        return found

    def _analyse(
        self, paths: list[str], progress: Progress | None, thorough: bool
    ) -> list[Checked]:
        try:
            batch = self.workspace.batch(paths)
            outcome = batch.run(progress) if thorough else batch.quick_pass()
            rules = batch.rules()
        except Exception as error:
            if len(paths) > 1:  # One project's bad settings are no other's.
                return [
                    each for path in paths for each in self._analyse([path], progress, thorough)
                ]
            is_ours = not isinstance(error, UsageError)
            problem = f"internal error: {type(error).__name__}: {error}" if is_ours else str(error)
            return [Checked(self._documents[paths[0]], problems=[problem], is_complete=True)]
        if thorough:
            faults = (
                f"internal error while checking {path}: {what}" for path, what in outcome.errors
            )
            for notice in (*_withheld(batch), *faults):
                self._notify(notice, True)
            for notice in outcome.notices:
                self._notify(notice, False)
        return [
            Checked(
                self._documents[path],
                [each for each in outcome.findings if each.location.path == path],
                [m for m in outcome.models if m.kind == "site" and m.location.path == path],
                [f"internal error: {each.message}" for each in outcome.errors if each.path == path],
                rules,
                thorough,
            )
            for path in paths
        ]

    def _broken(self, path: str) -> Checked:
        document = self._documents[path]
        good = self._last_good.get(path, Checked(document))
        kept = [f._replace(fix=None, evidence=(), trace=(), sites=()) for f in good.findings]
        if not self._is_wanted(path):
            return Checked(document, is_complete=True)
        fault = self._faults[path]
        error = Finding(*UNREADABLE, "unchecked", "error", fault.message, fault.location)
        findings = [*self._in_place(kept, good), error]
        return Checked(document, findings, self._in_place(good.sites, good), (), good.rules, True)

    def _is_wanted(self, path: str) -> bool:
        try:
            return bool(self.workspace.batch([path]).inputs.files)
        except UsageError:
            return True

    def _in_place(self, items: Iterable[_Placed], good: Checked) -> list[_Placed]:
        move = still_in_place(good.document, self._documents[good.document.path])
        return [each._replace(location=to) for each in items if (to := move(each.location))]


def _withheld(batch: Batch) -> list[str]:
    plugins = (
        p for path in batch.inputs.files for p in batch.finder.for_file(path).gather(WITHHELD)
    )
    return [
        f"the plugin {plugin} was not run, as the editor has not set allowPlugins"
        for plugin in dict.fromkeys(plugins)
    ]
