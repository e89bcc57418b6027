"""Chooses the files to analyse for what they may report in the files that were asked for.

A finding in a helper comes from the analysis of whatever calls it. Analysing every file would find
them all, and a small project does so. Otherwise the callers are the files that reach a given one
through imports or name it in a string. To those come the programs that may get their model from a
registry or a config: those that import a caller, or may load one by a name that is spelt out.
Programs are slow to analyse and seldom use one another, so they are left out when only programs
were asked for.
"""

from __future__ import annotations

import os
from functools import cached_property, partial

from dynlint.project.root import Project
from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.semantic.search import computed
from dynlint.semantic.search.callers import Callers
from dynlint.semantic.search.closure import ImportClosure
from dynlint.semantic.search.importers import ImporterIndex, split_module
from dynlint.semantic.search.mentions import defined_names
from dynlint.source import disk
from dynlint.source.file import is_notebook
from dynlint.source.git import ancestors
from dynlint.workspace.cache.scans import Scans
from dynlint.workspace.callers.survey import Survey

# This much source is analysed in well under a second, so no search for callers is worth a doubt.
SMALL_PROJECT_BYTES = 300_000
MAX_CONFIG_BYTES = 200_000


class CallerSearch:
    def __init__(self, survey: Survey, project: Project, scans: Scans) -> None:
        self._survey = survey
        self._project = project
        self._resolver = Resolver(project)
        self._scan = scans.scan
        self._defined = partial(scans.scan, defined_names)

    def units_for(self, files: set[str]) -> set[str]:
        """`files`, and the files whose analyses may report something in them."""
        survey = self._survey
        if files.issuperset(survey.imports):
            return files
        are_programs = all(map(self._is_program, sorted(files))) and not self._is_any_picked(files)
        if not are_programs and survey.size <= SMALL_PROJECT_BYTES:
            return files.union(survey.imports)
        by_imports = Callers(survey.imports, self._resolver, self._scan)
        callers = by_imports.of(files | self._namers(files, by_imports.importers))
        if are_programs:
            return callers
        others = set(survey.programs)
        if self._is_any_picked(callers):
            others |= {path for path in survey.choosers if self._scan(computed.compile_calls, path)}
        return callers | self._able_to_load(callers, self._near(callers, others - callers))

    def _is_program(self, path: str) -> bool:
        """Whether a file is written to be run, and not only to be imported."""
        if is_notebook(path) or os.path.basename(path) == "__main__.py":
            return True
        traits = self._scan(computed.traits, path)
        return "guarded" in traits or ("runs" in traits and path in self._survey.programs)

    def _is_any_picked(self, files: set[str]) -> bool:
        """Whether one of the files fills a registry, or defines something that a config names."""
        registers = ("registers" in self._scan(computed.traits, path) for path in sorted(files))
        return any(registers) or self._is_any_in_a_config(files)

    def _is_any_in_a_config(self, files: set[str]) -> bool:
        named = self._named_in_configs
        return bool(named) and any(
            not named.isdisjoint(computed.targets_in(path, self._defined(path)))
            for path in sorted(files)
        )

    @cached_property
    def _named_in_configs(self) -> frozenset[str]:
        configs = (path for path in self._survey.configs if disk.size(path) <= MAX_CONFIG_BYTES)
        return frozenset().union(*(self._scan(computed.names_in_config, each) for each in configs))

    def _namers(self, files: set[str], importers: ImporterIndex) -> set[str]:
        """The files whose strings may name one of these, to import it or to pass to a loader."""
        choosers = self._survey.choosers
        loaders = (path for path in choosers if self._scan(computed.import_calls, path))
        return {
            holder
            for holder in choosers.union(*map(importers.files_importing, loaders))
            if self._scan(computed.names_in_strings, holder)
            and any(computed.is_named_by(path, holder, self._scan) for path in files)
        }

    def _able_to_load(self, callers: set[str], others: set[str]) -> set[str]:
        """Those of `others` whose run may import one of the callers."""
        if not others or self._is_any_in_a_config(callers):  # Any library may read that config.
            return others
        scan, imports = self._scan, self._survey.imports
        modules = set(map(split_module, callers))
        stems = {stem for _, stem in modules}

        def leads_to_one(path: str) -> bool:
            return path in callers or computed.may_name_any(
                path, scan(computed.names_in_strings, path), modules
            )

        def spells_one(path: str) -> bool:
            return not stems.isdisjoint(scan(computed.words_in_strings, path))

        closure = partial(ImportClosure, imports, self._resolver)
        leads, spells = closure(leads_to_one), closure(spells_one)
        loads = closure(lambda path: bool(scan(computed.loaders, path)))
        # A config may give a module's dotted name, or its bare name to a program beside it.
        dotted = {f"{os.path.basename(folder)}.{stem}" for folder, stem in modules}
        is_configured = not dotted.isdisjoint(self._named_in_configs)
        folders = {folder for folder, _ in modules}

        def may_load(path: str) -> bool:
            return loads.holds_wanted(path) and (
                is_configured or folder_of(path) in folders or spells.holds_wanted(path)
            )

        # A file with no imports may be one that can't be read.
        return {p for p in sorted(others) if not imports[p] or leads.holds_wanted(p) or may_load(p)}

    def _near(self, callers: set[str], others: set[str]) -> set[str]:
        """Those of `others` that lie in the same project as a caller."""
        folders = set(map(folder_of, callers))
        if not self._project.marked:  # Its other folders may hold anything.
            above = {each for folder in folders for each in ancestors(folder)}
            return {path for path in others if folder_of(path) in above}
        root_of = self._resolver.root_of
        roots = set(map(root_of, folders))
        return {path for path in others if root_of(folder_of(path)) in roots}
