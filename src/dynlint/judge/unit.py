"""Analyses one file's compile roots, and whatever they reach."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType

from dynlint.core.findings import Analysis, Entry, Finding, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.core.rule_info import UNREADABLE
from dynlint.infer.roots import trace_entry, trace_roots
from dynlint.infer.set_up import SET_UP_WORDS
from dynlint.infer.world import World
from dynlint.judge.dispatch import Dispatcher
from dynlint.judge.findings import Judge
from dynlint.judge.registry import load_rules
from dynlint.project.root import Project
from dynlint.semantic.module import Module
from dynlint.semantic.modules import ModuleStore
from dynlint.semantic.resolve import Resolver
from dynlint.source.file import Unreadable

_SUBCLASS = re.compile(rb"class\s[^:(]*\(")


def may_hold_roots(data: bytes) -> bool:
    return _SUBCLASS.search(data) is not None or any(w.encode() in data for w in SET_UP_WORDS)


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

    def analyse(self, path: str, entry: Entry | None = None) -> tuple[Analysis, frozenset[str]]:
        """The result for a file's roots or for one entry in it, and every path consulted."""
        self._store.trim()
        module = self._store.load(path) if entry else self._store.load_whole(path)
        broken: list[str] = []
        consulted = {path}
        while isinstance(module, Module):
            watched = self._dispatcher.is_watched
            world = World(module, self._store, self._resolver, self._options, watched)
            world.modules.update(dict.fromkeys(broken))
            try:
                analysis = self._analysis(world, module, entry)
            except Exception as error:
                if isinstance(error, Unreadable) and error.location.path not in broken:
                    # Half a file may mislead, so start again knowing nothing of it.
                    broken.append(error.location.path)
                    module = error if path in broken else module
                    continue
                analysis = Analysis(errors=(InternalError(path, f"analysis failed: {error!r}"),))
            finally:
                consulted |= world.consulted
                world.release()
            return analysis, frozenset(consulted)
        return Analysis((_refusal(module),)), frozenset(consulted)

    def _analysis(self, world: World, module: Module, entry: Entry | None) -> Analysis:
        # A later root may add to what is known of a frame, so none is judged before the last.
        roots = list(trace_entry(world, module, entry) if entry else trace_roots(world, module))
        judge = Judge(self._dispatcher, self._options)
        for root in roots:
            judge.add(root)
        return judge.analysis()._replace(has_roots=bool(roots))


def _refusal(error: Unreadable) -> Finding:
    return Finding(
        *UNREADABLE,
        "unchecked",
        "error",
        error.message,
        error.location,
        suggestion="repair the file, or list it under `exclude`",
    )
