"""All the runs that one file takes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from dynlint.core.findings import IndirectCallee
from dynlint.core.options import Request
from dynlint.infer.domain.conditions import OTHER_OPTIONS, Condition
from dynlint.infer.domain.roots import CompileSite, Root, Traced
from dynlint.infer.domain.values import Origin
from dynlint.infer.eval.interpreter import Interpreter
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.budget import MAX_TOTAL, Shortcuts
from dynlint.infer.eval.state.frame import Frame, Strategy
from dynlint.infer.eval.state.run import FileContext, RunState
from dynlint.infer.eval.strategies.concrete import ConcreteStrategy
from dynlint.infer.eval.strategies.summary import SummaryStrategy
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.registry import MODELS, Libraries
from dynlint.infer.models.torch.compiled import summary
from dynlint.infer.roots import classes, defaults, flags, requests, scripts, set_up
from dynlint.launch.command.line import Command

_MAX_ROOTS = 100_000
_STEPS_OF_A_PLAIN_RUN = 600
"""For each class that its summary run followed only in part."""
_STEPS_FOR_OTHER_OPTIONS = 20_000
_FEWEST_STEPS_OF_A_CLASS = 2000


def _if_optional(traced: Traced, name: str) -> Traced:
    assert traced.site
    optional = Condition(traced.site.node, True, OTHER_OPTIONS, is_off=True)
    edges = tuple(
        each._replace(conditions=(optional, *each.conditions)) for each in traced.entry.edges
    )
    return traced._replace(name=name, entry=replace(traced.entry, edges=edges, events={}))


class ProgramRun(NamedTuple):
    traces: list[Traced]
    refusals: list[Origin]
    """Where the program's own parser would refuse the command, and why."""
    unread_configs: list[Origin]
    cut_short_at: Origin | None


class Runs:
    """Call `release` once the traces have been judged."""

    def __init__(
        self,
        shared: FileContext,
        models: tuple[LibraryModel, ...] = (),
        frames: type[Interpreter] = Interpreter,
    ) -> None:
        self._shared = shared
        self._models = models
        self.reached_by_program: set[CompileSite] = set()
        self.run_by_program: set[ast.AST] = set()
        """The functions that the file calls when it is run."""
        self._frames = frames
        self._states: list[RunState] = []

    def release(self) -> None:
        for state in self._states:
            state.release()

    def of_entry(self, entry: IndirectCallee) -> list[Traced]:
        """One of the file's functions, called with whatever its parameters allow."""
        frame = self._start()
        function = names.global_value(frame, frame.module, entry.function)
        return list(summary.trace(frame, Root(function, entry.request))) if function else []

    def of_command(self, command: Command) -> ProgramRun:
        script = self._start(is_concrete=True, command=command)
        scripts.run_program(script, command.function)
        done = script.state.compilation
        return ProgramRun(
            done.traces, done.refusals, done.unread_configs, script.state.budget.cut_short_at
        )

    def of_file(self) -> list[Traced]:
        summary = self._start()
        traces = list(_in_summary(summary))
        standing = flags.flags_for(summary) if traces else frozenset()
        traces = [each._replace(flags=standing) for each in traces]
        is_run = scripts.is_program(summary)
        if is_run or requests.requests_in(summary.module).compiles:
            followed, idle = self._as_a_program(summary, is_run)
            traces = [each for each in traces if each.site not in idle] + followed
        options = self._shared.options
        asked = defaults.requests_by_class(summary)
        steps = MAX_TOTAL
        if not (options.verdicts or options.varying_axes):
            unsure, steps = defaults.partly_followed(traces, summary.module), _STEPS_OF_A_PLAIN_RUN
            asked = {node: request for node, request in asked.items() if node in unsure}
        traces += [t._replace(flags=t.flags | standing) for t in self._by_default(asked, steps)]
        sized = {_subject(each) for each in traces if each.sized and each.entry.edges}
        return [t if t.is_concrete else t._replace(sized=_subject(t) in sized) for t in traces]

    def _as_a_program(self, summary: Frame, is_run: bool) -> tuple[list[Traced], set[CompileSite]]:
        """The traces, and the sites that run only while compiling is switched off.

        A program's verdict is for its default options. What others would reach is a condition.
        """
        script = self._start(is_concrete=True)
        if is_run:
            scripts.run_program(script)
        traces = [*script.state.compilation.traces]
        switched_off = script.state.compilation.switched_off
        if script.state.compilation.has_options:
            steps = min(script.state.budget.left, _STEPS_FOR_OTHER_OPTIONS)
            shortcuts = None if self._shared.options.verdicts else Shortcuts()
            script = self._with_other_options(steps, shortcuts)
            if shortcuts and shortcuts.dropped_layers and shortcuts.compiles_parts:
                script = self._with_other_options(steps, None)
        else:
            traces.clear()
        self.reached_by_program = {
            each.site for each in (*traces, *script.state.compilation.traces) if each.site
        }
        self.run_by_program = set(script.state.calls.entered)
        scripts.run_definitions(script, summary, is_run)
        usual = {each.site: each.name for each in traces}
        traces += [
            _if_optional(each, usual[each.site]) if each.site in usual else each
            for each in script.state.compilation.traces
        ]
        return traces, switched_off - {each.site for each in traces}

    def _with_other_options(self, steps: int, shortcuts: Shortcuts | None) -> Frame:
        script = self._start(is_concrete=True)
        script.state.compilation.varies_options = True
        script.state.budget.restart(steps)
        script.state.budget.shortcuts = shortcuts
        scripts.run_program(script)
        return script

    def _by_default(self, asked: dict[ast.AST, Request], steps: int) -> list[Traced]:
        if not asked:
            return []
        frame = self._start(is_concrete=True, by_default=True)
        own = [cls for cls in classes.model_classes(frame) if cls.node in asked]
        traces: list[Traced] = []
        left = MAX_TOTAL  # for the file, so that many huge models can't take minutes
        for cls in own:
            share = min(steps, max(left * 2 // 3, _FEWEST_STEPS_OF_A_CLASS))
            traces += defaults.trace(frame, cls, asked[cls.node], share)
            left -= share - frame.state.budget.left
        return traces

    def _start(
        self, is_concrete: bool = False, by_default: bool = False, command: Command | None = None
    ) -> Frame:
        self._states.append(RunState(self._shared, by_default, command))
        strategy: Strategy = ConcreteStrategy() if is_concrete else SummaryStrategy()
        libraries = _libraries(self._models, is_concrete)
        return self._frames(self._states[-1], strategy, libraries, self._shared.home)


def _subject(traced: Traced) -> object:
    """What a summary run and a concrete run of one root have in common."""
    return traced.site or (traced.model.node if traced.model else traced.name)


def _in_summary(frame: Frame) -> Iterator[Traced]:
    state, by_default = frame.state, classes.offers_models(frame)
    for cls in classes.model_classes(frame):
        classes.add_model(frame, cls, by_default)
    if places := set_up.places_in(frame.module):
        set_up.run_set_up_code(frame.enter(frame.module), places)
    if by_default and requests.requests_in(frame.module).equips:
        classes.add_built_models(frame)
    classes.add_entry_points(frame)
    done = 0
    while done < min(len(state.compilation.roots), _MAX_ROOTS):  # tracing a root may find others
        pending = list(state.compilation.roots.values())[done:]
        done += len(pending)
        for root in pending:
            if by_default or not root.speculative:
                yield from summary.trace(frame, root)


@cache
def _libraries(plugins: tuple[LibraryModel, ...], is_concrete: bool) -> Libraries:
    return Libraries([*plugins, *MODELS], is_concrete)
