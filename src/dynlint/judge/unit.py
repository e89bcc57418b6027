"""Analyses one file's compile roots, and whatever they reach."""

from __future__ import annotations

from functools import cache

from dynlint.core.findings import Analysis, Finding, IndirectCallee, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.core.rule_info import UNREADABLE
from dynlint.infer.eval.interpreter import Interpreter
from dynlint.infer.eval.state.run import FileContext
from dynlint.infer.roots.runs import Runs
from dynlint.judge import commands
from dynlint.judge.dispatch import Dispatcher
from dynlint.judge.findings import Judge
from dynlint.judge.problems import Problems
from dynlint.judge.registry import load_models, load_rules
from dynlint.launch.command.line import parse_command
from dynlint.project.root import Project
from dynlint.semantic.module import Module
from dynlint.semantic.modules import ModuleStore
from dynlint.semantic.resolve import Resolver
from dynlint.source.file import Unreadable


class Analyser:
    """Each analysis starts afresh, so none depends on those before it. Only syntax is shared."""

    def __init__(
        self,
        project: Project,
        options: AnalysisOptions,
        frames: type[Interpreter] = Interpreter,
    ) -> None:
        self._options = options
        self._frames = frames
        self.store = ModuleStore()
        self._resolver = Resolver(project)
        self._dispatcher = _dispatcher_for(options.plugins)

    def analyse(self, path: str, entry: IndirectCallee | None = None) -> Analysis:
        """The result for a file's roots or for one entry in it."""
        self.store.trim()
        module = self.store.load(path) if entry else self.store.load_whole(path)
        line, resolver = self._options.command, self._resolver
        command = line and parse_command(line.text, line.folder, resolver.project)
        if command:
            resolver = Resolver(resolver.project, command.path)
        broken: list[str] = []
        while isinstance(module, Module):
            modules: dict[str, Module | None] = {path: module, **dict.fromkeys(broken)}
            watched = self._dispatcher.is_watched
            shared = FileContext(module, self.store, resolver, self._options, watched, modules)
            runs = Runs(shared, load_models(self._options.plugins), self._frames)
            problems = Problems(self._dispatcher, frozenset(self._options.dynamo_flags))
            judge = Judge(problems, self._options, resolver)
            try:
                # A later root may add to what is known, so none is judged before the last.
                if command:
                    followed = runs.of_command(command)
                    analysis = commands.as_run_by(
                        command, module, followed, judge.analysis(followed.traces)
                    )
                else:
                    analysis = judge.analysis(runs.of_entry(entry) if entry else runs.of_file())
                    analysis = commands.with_program(
                        module, runs, self._options.entry_points, analysis
                    )
            except Exception as error:
                if isinstance(error, Unreadable) and error.location.path not in broken:
                    # Half a file may mislead, so start again knowing nothing of it.
                    broken.append(error.location.path)
                    module = error if path in broken else module
                    continue
                analysis = Analysis(errors=(InternalError(path, f"analysis failed: {error!r}"),))
            finally:
                runs.release()
                vars(judge).clear()  # Its parts refer back to it, and hold every tree and value.
            return analysis
        return Analysis((_refusal(module),))


@cache
def _dispatcher_for(plugins: tuple[str, ...]) -> Dispatcher:
    return Dispatcher(load_rules(plugins))


def _refusal(error: Unreadable) -> Finding:
    return Finding(
        *UNREADABLE,
        "unchecked",
        "error",
        error.message,
        error.location,
        suggestion="repair the file, or list it under `exclude`",
    )
