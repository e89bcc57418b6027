"""A program's call of compiled code: finds a trace that stands for it, or makes one."""

from __future__ import annotations

import ast
import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from dynlint.core.options import Request
from dynlint.infer.domain import sizes
from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.lattice import join_all, kept
from dynlint.infer.domain.pins import SizeGuard, Varying
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import CallCount, Compiler, Root, Traced, uncompiled
from dynlint.infer.domain.values import (
    BOOL,
    UNMODELLED,
    Class,
    Const,
    Function,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    options_of,
    traits_of,
)
from dynlint.infer.domain.whole_run import Place
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.reads import Reads
from dynlint.infer.models.torch.compiled import backends, concrete, late_events, settings, tracing
from dynlint.infer.models.torch.compiled.cache import data, guards, limits, sources, symbols
from dynlint.infer.models.torch.compiled.cache.guards import Forms, Guards
from dynlint.infer.models.torch.compiled.cache.sources import Form, Inputs, Source
from dynlint.infer.models.torch.gradients import graphs
from dynlint.infer.models.torch.shapes import seeding

_SOURCES_IN_A_STEP = 40
_MAX_TELLING_TRACES = 16
"""Further traces of one function don't keep the loop that calls it going."""


@dataclass
class _Trace:
    guards: Guards
    result: Value
    backward: graphs.Graph
    unsure: Place | None
    values: set[Hashable] = field(default_factory=set)
    """The values of its symbols in the calls that it has stood for."""


@dataclass
class _Cache:
    """All that is known of one function's graphs."""

    tree: Source = field(default_factory=lambda: Source(None, "target", None, "input"))
    graphs: list[Guards] = field(default_factory=list)
    """What Dynamo has compiled."""
    traces: list[_Trace] = field(default_factory=list)
    """What may be reused."""
    count: CallCount = field(default_factory=CallCount)
    targets: set[Value] = field(default_factory=set)
    histories: defaultdict[Hashable, data.History] = field(
        default_factory=lambda: defaultdict(data.History)
    )
    times_called: int = 0
    times_traced: int = 0
    grows_a_list: bool = False
    """By a number of items that isn't known, so that its graphs can't be counted."""
    is_full: bool = False
    last: _Trace | None = None


@dataclass
class Caches:
    by_code: dict[Hashable, _Cache] = field(default_factory=dict)
    isolated: dict[Hashable, Compiler] = field(default_factory=dict)
    """The first wrapper of each function, or module, that has a cache of its own."""


class _Attempt(NamedTuple):
    """A trace that may yet be taken back."""

    traces: list[Traced]
    reads: Reads
    varying: Varying
    inputs: Inputs
    substitution: symbols.Substitution


def call(frame: Frame, root: Root, node: ast.AST) -> Value:
    """Runs a call in the state that the program is in."""
    frame.state.compilation.calls += 1
    _keep_globals(frame)
    targets = [uncompiled(each) for each in options_of(root.target)]
    is_a_choice = frame.state.compilation.varies_options and (
        len(targets) > 1 or any(each.switch == "which" for each in frame.conditions)
    )
    return join_all(
        [_Call(frame, root._replace(target=each), node, is_a_choice).run() for each in targets]
    )


def _keep_globals(frame: Frame) -> None:
    """A script's variables outlive a compiled call. Other tensors and lists may be its inputs."""
    script = frame.state.imports.script
    variables = frame.state.imports.resolved[script] if script else {}
    for name, value in variables.items():
        is_empty = type(value) is Seq and not held_by(value)
        if is_empty or (type(value) is Tensor and value.traits & Trait.CONSTANT):
            variables[name] = kept(value)


class _Call:
    def __init__(self, frame: Frame, root: Root, node: ast.AST, is_a_choice: bool) -> None:
        """If the target `is_a_choice` among options, no run also has the graphs of the others."""
        self.frame, self.root, self.node = frame, root, node
        self.function = seeding.function_of(frame, root.target)[0]
        self.arguments = root.arguments or tracing.unseen_call(frame, root.target)
        named = seeding.inputs_of(frame, root.target, self.arguments)
        self.names = [each.name for each in named]
        self.spread = tuple(each.name for each in named if each.parameter is None)
        """The arguments that go to `*args` and `**kwargs`."""
        given = [*self.arguments.positional, *self.arguments.keywords.values()]
        self.inputs: Inputs = {("target", None): root.target}
        self.inputs.update({("argument", n): v for n, v in zip(self.names, given, strict=True)})
        self.cache = self._cache(is_a_choice)
        for step, value in self.inputs.items():
            guards.expand(self.cache.tree.child(*step), value)
        self.observed = sources.observe(frame, self.cache.tree, self.inputs)
        self.limit = limits.limit_for(frame, root)
        self.blame = limits.Call(frame, root, node, self.function, self.observed)

    def _cache(self, is_a_choice: bool) -> _Cache:
        """Graphs are kept by code, which all modules of a class share, and all torch's layers."""
        caches, compiler = self.frame.state.of(Caches), self.root.compiler
        is_isolated = compiler is not None and compiler.options.isolates_recompiles
        code = self.function and self.function.node
        key = (code, is_isolated and compiler, is_a_choice and self.root.target)
        if key not in caches.by_code:
            caches.by_code[key] = _Cache()
        return caches.by_code[key]

    def run(self) -> Value:
        cache, state = self.cache, self.frame.state
        state.budget.steps += len(self.observed) // _SOURCES_IN_A_STEP
        is_open = self.root.arguments is None or state.imports.script is None
        cache.count.may_reach_limit |= is_open or bool(state.compilation.rounds)
        cache.times_called += 1
        cache.count.may_reach_limit |= cache.grows_a_list and cache.times_called > (self.limit or 0)
        forms = self._forms()
        trace = next((t for t in cache.traces if t.guards.hold(self.observed, forms)), None)
        if is_reused := bool(trace or cache.is_full):
            trace = trace or cache.last
            self._note_reuse(trace)
        else:
            trace = self._compile(forms)
        cache.targets.add(self.root.target)
        if trace is None:
            return UNMODELLED
        if self.limit and not cache.is_full and self.root.arguments:
            self._judge_data(trace, self.limit)
        return self._result(trace, is_reused)

    def _result(self, trace: _Trace, is_reused: bool) -> Value:
        frame, given = self.frame, list(self.inputs.values())
        made = graphs.note_call(frame, self.root, trace.backward, frame.place(self.node), is_reused)
        hints = trace.guards.hints(self.observed)
        return symbols.worked_out(trace.result, hints, partial(graphs.as_result, made, given))

    def _forms(self) -> Forms:
        forms = {source: sources.form_of(value) for source, value in self.observed.items()}
        root, state, given = self.root, self.frame.state, self.arguments
        backend = root.compiler.options.backend if root.compiler else None
        facts = (*settings.guarded_state(self.frame), self.spread, backend.key() if backend else "")
        detail = (
            *(root.site, root.request, settings.whole_state(self.frame), tuple(self.names)),
            *(given.more is None, given.open, len(state.compilation.set_up_gaps)),
            *(len(state.heap.exposed), tuple(self._marked())),
        )
        forms[self.cache.tree] = Form(Source, facts, detail)
        return forms

    def _marked(self) -> dict[Source, seeding.Mark]:
        marks = self.frame.state.of(seeding.Marks).by_tensor
        return {
            source: mark
            for source, value in (self.observed.items() if marks else ())
            if source.kind == "axis"
            and source.parent
            and (mark := marks.get(self.observed[source.parent], {}).get(source.key))
        }

    def _note_reuse(self, trace: _Trace | None) -> None:
        budget = self.frame.state.budget
        values = tuple(trace.guards.hints(self.observed).values()) if trace else ()
        if trace is None or values in trace.values or self.cache.is_full:
            budget.repeats += 1
            return
        budget.novelties += 1
        trace.values.add(values)
        if trace.unsure and len(self.cache.graphs) + len(trace.values) - 1 > (
            self.limit or 1 << 30
        ):
            where, trace.unsure = trace.unsure, None
            cause = self.frame.unknown(Why.SIZE, where.node)
            late_events.attach(self.frame, self.root, GapEvent(where.node, "size", cause), where)

    def _compile(self, forms: Forms) -> _Trace | None:
        frame, cache, budget = self.frame, self.cache, self.frame.state.budget
        failures = [each.failures(self.observed, forms) for each in cache.graphs]
        is_new = all(failures)
        if is_new and self._is_refused(failures, forms):
            cache.is_full = cache.count.may_reach_limit = True
            return cache.last
        if is_new:
            symbols.note_differences(self.observed)
        budget.novelties += 1
        cache.times_traced += 1
        is_telling = (
            cache.times_traced <= _MAX_TELLING_TRACES or self.root.target not in cache.targets
        )
        budget.models += is_telling
        marked = self._marked()
        policy = symbols.policy_of(frame, self.root._replace(request=self._request()))
        graph, trace = self._trace(symbols.chosen(frame, policy, self.observed, marked), marked)
        graph.forms[cache.tree] = trace.guards.forms[cache.tree] = forms[cache.tree]
        graph.checked.add(cache.tree)
        if is_new:
            cache.graphs.append(graph)
            for source in graph.checked.union(source for source, _ in graph.symbols.values()):
                source.first = source.first or self.observed.get(source)
        cache.last = trace
        return trace

    def _request(self) -> Request:
        return tracing.as_asked(self.frame, self.root.request)

    def _is_refused(self, failures: list[list[Source | SizeGuard]], forms: Forms) -> bool:
        """Reports what is wrong with compiling once more, and says whether Dynamo won't."""
        limit = settings.stance_limit(self.frame, len(failures)) or self.limit
        is_past = limit is not None and len(failures) >= limit
        if why := self._why_fresh(failures, forms):
            self.blame.report_fresh(why, limit or 0, is_past)
        elif is_past and limit:
            self.blame.report_limit(failures, limit, self.root.target not in self.cache.targets)
        return is_past

    def _why_fresh(self, failures: list[list[Source | SizeGuard]], forms: Forms) -> str:
        """Why a compile call that is run again doesn't find the graph that it made before."""
        root, tree, target = self.root, self.cache.tree, self.root.target
        if root.compiler and root.compiler.options.isolates_recompiles:
            key = (root.site, target.node if type(target) is Function else target)
            first = self.frame.state.of(Caches).isolated.setdefault(key, root.compiler)
            if first is not root.compiler:
                return "`isolate_recompiles` gives each wrapper a cache of its own"
        if not failures:
            return ""
        old, new = self.cache.graphs[-1].forms[tree], forms[tree]
        is_same_site = isinstance(old.detail, tuple) and old.detail[0] == root.site
        if is_same_site and root.compiler and old.facts[-1] != new.facts[-1]:
            is_named = type(root.compiler.options.backend) is Const
            return "" if is_named else "its backend is a new object each time"
        for each in failures[-1]:
            now = self.observed.get(each) if isinstance(each, Source) else None
            before = each.first if isinstance(each, Source) else None
            if type(now) is Instance and type(before) is Instance:
                now, before = now.cls, before.cls
            if type(now) is Class and type(before) is Class and now.node is before.node:
                return f"the class `{now.name}` is defined anew each time"
        return ""

    def _trace(
        self, chosen: list[Source], marked: dict[Source, seeding.Mark]
    ) -> tuple[Guards, _Trace]:
        """The guards of Dynamo's graph, and dynlint's own trace.

        A symbol that gets pinned is a constant from there on. So such a trace is kept only for its
        guards and its pins, and the call is traced again with the symbol's value.
        """
        frame, cache = self.frame, self.cache
        attempt = self._attempt(chosen, marked)
        varying = attempt.varying
        own = graph = self._guards_of(attempt, chosen)
        pinned = {a for guard in varying.guards if guard.pin for a in sizes.axes_of(guard.size)}
        unsure = varying.unsure or next((g.place for g in varying.guards if g.value is None), None)
        if pinned & varying.hints.keys():
            symbols.take_back(frame, attempt.reads)
            attempt.substitution.restore()
            frame.state.compilation.traces += [concrete.pins_of(each) for each in attempt.traces]
            chosen = [each for each in chosen if symbols.axis_of(each) not in pinned]
            attempt = self._attempt(chosen, marked)
            own = self._guards_of(attempt, chosen)
        attempt.substitution.restore()
        if attempt.varying.hints:
            symbols.settle(frame, attempt.reads, attempt.varying.hints)
        frame.state.compilation.traces += [t._replace(calls=cache.count) for t in attempt.traces]
        result = join_all(each.entry.result for each in attempt.traces)
        given = list(attempt.inputs.values())
        backward, faults = graphs.finish(
            frame, attempt.reads.began, given, result, bool(varying.hints)
        )
        for fault in faults:
            backends.report(frame, self.root, fault)
        trace = _Trace(own, result, backward, unsure, {tuple(own.hints(self.observed).values())})
        cache.grows_a_list |= any(
            type(held) is Seq and held.rest for held in attempt.reads.contents
        )
        if self._leaves_state_alone(attempt.reads, own):
            cache.traces.append(trace)
        return graph, trace

    def _attempt(self, chosen: list[Source], marked: dict[Source, seeding.Mark]) -> _Attempt:
        frame = self.frame
        substitution = symbols.Substitution(frame, self.inputs, self.observed)
        varying = Varying("asked" if self._request().dynamic else "observed", frame.state.branching)
        for source in chosen:
            number = constant(self.observed[source])
            ends = sizes.bounds(marked[source].size) if source in marked else (2, math.inf)
            if substitution.add(source, type(number).__name__, *ends):
                varying.hints[symbols.axis_of(source)] = number
        varying.floats = {axis for axis, hint in varying.hints.items() if type(hint) is float}
        varying.marked = frozenset(
            symbols.axis_of(s) for s, mark in marked.items() if mark.kind in seeding.STRICT
        )
        varying.bounded = frozenset(
            symbols.axis_of(s) for s, mark in marked.items() if mark.kind == "bounded"
        )
        return self._run(substitution, varying)

    def _run(self, substitution: symbols.Substitution, varying: Varying) -> _Attempt:
        frame, names = self.frame, self.names
        varying.backend = self.root.compiler.options.backend if self.root.compiler else None
        values = [substitution.inputs["argument", name] for name in names]
        copies: dict[Value, Value] = {}
        given = concrete.prepare(
            frame, self.root.target, seeding.rebuilt(self.arguments, values), varying, copies
        )
        graphs.begin(frame)
        reads = frame.state.compilation.reads = Reads()
        try:
            traces = list(concrete.trace_prepared(frame, self.root, given, varying))
        finally:
            frame.state.compilation.reads = None
        concrete.pass_changes_on(frame, reads, copies)
        passed = [*given.positional, *given.keywords.values()]
        inputs = dict(self.inputs)
        inputs.update({("argument", n): v for n, v in zip(names, passed, strict=True)})
        return _Attempt(traces, reads, varying, inputs, substitution)

    def _guards_of(self, attempt: _Attempt, chosen: list[Source]) -> Guards:
        recorder = guards.Recorder(self.frame, attempt.reads, self.observed)
        made = recorder.record(self.cache.tree, attempt.inputs)
        for source in chosen:
            axis = symbols.axis_of(source)
            if axis in attempt.varying.hints and source in made.forms:
                del made.forms[source]
                made.symbols[axis] = (source, type(attempt.varying.hints[axis]))
            made.checked.discard(source)
        if settings.is_set(self.frame, "force_parameter_static_shapes", False):
            made.checked -= {
                s for s in made.checked if s.first and traits_of(s.first) & Trait.PARAMETER
            }
        made.on_sizes = attempt.varying.guards
        return made

    def _leaves_state_alone(self, reads: Reads, made: Guards) -> bool:
        """Whether reusing the trace, which stores nothing, leaves the state as running it would."""
        if not reads.written and not reads.contents:
            return True
        after = sources.observe(self.frame, self.cache.tree, self.inputs)
        forms = {source: sources.form_of(value) for source, value in after.items()}
        return made.hold(after, forms) and made.hints(after) == made.hints(self.observed)

    def _judge_data(self, trace: _Trace, limit: int) -> None:
        """Finds what may vary between this line's calls, and whether the code specialises on it."""
        frame, history = self.frame, self.cache.histories[self.node, self.root.target]
        is_later = any(each.is_later for each in frame.state.compilation.rounds)
        suspects = history.note(self.observed, limit, is_later)
        is_static = symbols.policy_of(frame, self.root._replace(request=self._request())) == "never"
        numbers: list[Source] = []
        tensors: list[Source] = []
        constants: list[Source] = []
        for source in suspects:
            value = self.observed[source]
            if source not in trace.guards.checked or source.kind == "axis":
                continue
            if (given := self._written(source)) and data.is_among_literals(given, frame.function):
                continue
            if type(value) is Scalar and value.type not in ("str", "bool"):
                kind = float if data.may_be_a_float(value) else int
                is_free = not is_static and symbols.may_be_a_symbol(frame, source, kind)
                (numbers if is_free else constants).append(source)
            elif isinstance(value, (Scalar, Seq)):
                constants.append(source)
            elif trace.unsure and source.home == "input" and not is_static:
                tensors.append(source)
        history.is_judged |= bool(numbers or tensors or constants)
        if constants:
            others = constants[1:] if self.observed[constants[0]] is BOOL else []
            self.blame.report_source(constants[0], limit, others, is_certain=False)
        elif numbers or tensors:
            for guard in self._pins_among(numbers, tensors, limit):
                self.blame.report_pin(guard, limit, is_certain=False)

    def _written(self, source: Source) -> ast.expr | None:
        """The expression that the calling line gives for an argument."""
        if source.kind != "argument" or not isinstance(self.node, ast.Call):
            return None
        written = [*self.node.args, *(each.value for each in self.node.keywords)]
        is_plain = len(written) == len(self.names) and ast.Starred not in map(type, written)
        return written[self.names.index(source.key)] if is_plain else None

    def _pins_among(
        self, numbers: list[Source], tensors: list[Source], limit: int
    ) -> list[SizeGuard]:
        """Traces the call with symbols for all that may vary, only to see which lines pin one."""
        frame = self.frame
        substitution = symbols.Substitution(frame, self.inputs, self.observed)
        varying = Varying("observed", frame.state.branching, opens_data=bool(tensors))
        for source in numbers:
            value = self.observed[source]
            kind = "float" if type(value) is Scalar and data.may_be_a_float(value) else "int"
            substitution.add(source, kind)
            varying.floats |= {symbols.axis_of(source)} if kind == "float" else set()
        inputs = {
            each.name: each for each in seeding.inputs_of(frame, self.root.target, self.arguments)
        }
        for source in tensors:
            value = self.observed[source]
            if source.kind == "argument":
                value = seeding.presumed(frame, inputs[source.key], source.key == self.names[0])
            if type(value) is Tensor:
                substitution.replace(source, seeding.with_unknown_axes_varying(value, source.name))
        attempt = self._run(substitution, varying)
        symbols.take_back(frame, attempt.reads)
        substitution.restore()
        pins: dict[Place, SizeGuard] = {}
        for guard in varying.guards:
            low, high = sizes.bounds(guard.size)
            if guard.pin and high - low >= limit and sizes.axes_of(guard.size) - varying.settled:
                pins.setdefault(guard.place, guard)
        return list(pins.values())
