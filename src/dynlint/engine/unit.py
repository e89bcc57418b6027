"""Analyses one file's compile roots, and whatever they reach."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from dynlint.core.findings import Analysis, Finding, InternalError, Step
from dynlint.core.options import AnalysisOptions
from dynlint.engine.dispatch import Dispatcher
from dynlint.engine.judge import Judge
from dynlint.engine.registry import load_rules
from dynlint.index.module import Module
from dynlint.index.modules import ModuleStore
from dynlint.index.project import Project
from dynlint.index.resolve import Resolver
from dynlint.infer.roots import Traced, trace_function, trace_roots
from dynlint.infer.set_up import SET_UP_WORDS
from dynlint.infer.world import Request, World
from dynlint.source.file import SourceFile, Unreadable

_SUBCLASS = re.compile(rb"class\s[^:(]*\(")


def may_hold_roots(data: bytes) -> bool:
    return _SUBCLASS.search(data) is not None or any(w.encode() in data for w in SET_UP_WORDS)


_Entry = tuple[str, str, Request]


class _Run(NamedTuple):
    analysis: Analysis
    consulted: frozenset[str]
    dispatched: dict[_Entry, tuple[Step, ...]]


class Analyser:
    """Each analysis starts afresh, so none depends on those before it. Only syntax is shared."""

    def __init__(
        self,
        project: Project,
        options: AnalysisOptions,
        overrides: Mapping[str, bytes] = MappingProxyType({}),
    ) -> None:
        self._options = options
        self._store = ModuleStore(overrides)
        self._resolver = Resolver(project)
        self._dispatcher = Dispatcher(load_rules(options.plugins))
        self._shared: dict[_Entry, _Run] = {}

    def source(self, path: str) -> SourceFile:
        loaded = self._store.load(path)
        if isinstance(loaded, Unreadable):
            raise loaded
        return loaded.source

    def analyse(self, path: str) -> tuple[Analysis, frozenset[str]]:
        """The result, and every path that it depends on."""
        self._store.trim()
        module = self._store.load(path)
        if isinstance(module, Unreadable):
            return Analysis((_refusal(module),)), frozenset([path])
        try:
            return self._with_dispatched(self._run(module, trace_roots))
        except Exception as error:
            failure = InternalError(path, f"analysis failed: {error!r}")
            return Analysis(errors=(failure,)), frozenset([path])

    def _run(self, module: Module, trace: Callable[[World, Module], Iterator[Traced]]) -> _Run:
        world = World(self._store, self._resolver, self._options, self._dispatcher.is_watched)
        world.module(module.path)
        judge = Judge(self._dispatcher, self._options)
        for root in trace(world, module):
            judge.add(root)
        run = _Run(judge.analysis(), frozenset(world.consulted), judge.dispatched)
        world.release()
        return run

    def _with_dispatched(self, run: _Run) -> tuple[Analysis, frozenset[str]]:
        """Adds what is found in the functions that `run` reaches through tables."""
        analysis, consulted = run.analysis, run.consulted
        pending = dict(run.dispatched)
        for entry in (entries := list(pending)):
            inner, way = self._dispatched(entry), pending[entry]
            found = [
                finding._replace(trace=way + finding.trace, cost=min(finding.cost, 0))
                for finding in inner.analysis.findings
            ]
            analysis = analysis._replace(
                findings=(*analysis.findings, *found),
                hidden=analysis.hidden + inner.analysis.hidden,
                errors=analysis.errors + inner.analysis.errors,
            )
            consulted |= inner.consulted
            for further, onward in inner.dispatched.items():
                if further not in pending:
                    pending[further] = way + onward
                    entries.append(further)
        return analysis, consulted

    def _dispatched(self, entry: _Entry) -> _Run:
        """Many models share such a table, and its functions don't depend on which."""
        if entry not in self._shared:
            path, name, request = entry
            module = self._store.load(path)
            assert isinstance(module, Module)
            self._shared[entry] = self._run(
                module, lambda w, m: trace_function(w, m, name, request)
            )
        return self._shared[entry]


def _refusal(error: Unreadable) -> Finding:
    return Finding(
        "DYN001",
        "unreadable-source",
        "unchecked",
        "error",
        error.message,
        error.location,
        suggestion="repair the file, or list it under `exclude`",
    )
