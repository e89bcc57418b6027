"""The strategy of a concrete run."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from typing import Any, cast

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.events import Construct
from dynlint.infer.domain.lattice import kept
from dynlint.infer.domain.roots import CompileSite
from dynlint.infer.domain.values import (
    STR,
    Arguments,
    Class,
    Const,
    Dict,
    Instance,
    Namespace,
    Scalar,
    Seq,
    Tensor,
    Unknown,
    Value,
    constant,
)
from dynlint.infer.eval.expressions import comparisons
from dynlint.infer.eval.flow import exceptions
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import (
    classes,
    containers,
    declarations,
    generators,
    instances,
    iteration,
    lookup,
    members,
)
from dynlint.infer.eval.scopes import effects, guards, names
from dynlint.infer.eval.state import narrowing, raising, support
from dynlint.infer.eval.state.budget import MAX_STEPS, LoopBudget
from dynlint.infer.eval.state.frame import Frame, Wanted
from dynlint.infer.eval.strategies import concrete_calls
from dynlint.semantic.module import Module

_MAX_ROUNDS = 2000
_MAX_STEPS_OF_A_LOOP = MAX_STEPS // 10
"""After them one round stands for all that are left."""
_MAX_DEFAULT_ROUNDS = 12
"""A class's defaults may ask for dozens of equal layers, of which the first few tell all."""
_MAX_OPTIONAL_ROUNDS = 8
_ROUNDS_OF_A_LONG_OPTIONAL_LOOP = 3
"""An option may choose among many such models, and each is built and traced."""


class ConcreteStrategy:
    is_concrete = True
    longest_display = sys.maxsize
    most_while_rounds = 300
    suspends_generators = True

    call_function = staticmethod(concrete_calls.call_function)
    call_any = staticmethod(calls.call_each)
    in_order = staticmethod(iteration.elements)
    attempt = staticmethod(raising.attempt)
    execute_try = staticmethod(exceptions.try_and_catch)
    execute_raise = staticmethod(exceptions.raise_concretely)
    complete_class = staticmethod(classes.complete)
    same_object = staticmethod(comparisons.same_object)
    after_import = staticmethod(effects.run_loose_code)
    is_available = staticmethod(guards.is_available)

    def sequence(self, kind: str, items: Iterable[Value], rest: Value | None) -> Seq:
        made = Seq(kind, items, rest, live=True)
        if kind != "set":
            return made
        has_tensors = any(type(each) is Tensor for each in made.items)
        return containers.as_set(made).made_by(generators.SET_OF_TENSORS if has_tensors else "")

    def mapping(
        self, frame: Frame, entries: dict[Any, Value], keys: Value | None, rest: Value | None
    ) -> Dict:
        made = Dict(entries, keys, rest, live=True)
        if not entries and frame.state.imports.depth:
            frame.state.imports.registries.add(made)
        return made

    def change(self, frame: Frame, node: ast.AST | None, old: Seq | Dict, new: Seq | Dict) -> None:
        if type(old) is Dict and old.owner and type(new) is Dict:  # only strings name attributes
            new.entries = {key: held for key, held in new.entries.items() if type(key) is str}
        compilation = frame.state.compilation
        if (reads := compilation.reads) and old.born < reads.began and old not in reads.contents:
            reads.contents[old] = cast("Seq | Dict", containers.copy_of(old))
        if node:
            compilation.stores[old, ""] = frame.place(node)
        frame.state.heap.become(old, new)
        if type(old) is Dict and old.owner and old.rest:
            lookup.put_plainly(frame, old.owner, STR, old.rest, node or frame.module.source.tree)

    def rounds(self, frame: Frame, value: Value, node: ast.AST) -> Iterator[tuple[Value, bool]]:
        is_lazy, budget = value in frame.state.heap.unrun, frame.state.budget
        source = value if is_lazy and type(value) is Seq else iteration.elements(frame, value, node)
        is_counting = all(type(constant(item)) is int for item in source.items)
        most = _most_counts(frame, len(source.items)) if is_counting else _MAX_ROUNDS
        done, limit = 0, budget.steps + _MAX_STEPS_OF_A_LOOP
        loop_budget = LoopBudget(budget) if is_counting and not frame.is_traced else None
        while (
            done < min(len(source.items), most) and not budget.is_spent() and budget.steps < limit
        ):
            rounds_left = _MAX_ROUNDS if source.rest else len(source.items) - done
            if loop_budget and loop_budget.is_exhausted(rounds_left):
                break
            if is_lazy:
                generators.run(frame, source, node, done + 1)
            yield source.items[done], True
            done += 1
            if reads := frame.state.compilation.reads:  # the next round replaces what this one saw
                reads.evaluated.update(frame.seen.values())
        if is_lazy:
            generators.run(frame, source, node)
        if source.items[done:] or source.rest:
            left = source.like(source.items[done:], source.rest)
            yield (is_counting and _any_count(left)) or containers.any_item(left), False

    def is_certain(self, frame: Frame, branching: int) -> bool:
        return frame.state.branching <= branching

    def skips(self, frame: Frame, branch: ast.If) -> bool:
        return False

    def call_uncompiled(self, frame: Frame, callee: Value, node: ast.Call, use: Wanted) -> Value:
        given = calls.evaluate_arguments(frame, node)
        frame.state.budget.eager_calls += 1
        frame.state.calls.latest = CompileSite(frame.module, node)
        return calls.call(frame, callee, given, node)

    def call_subgraph(
        self, frame: Frame, callee: Value, given: Arguments, node: ast.AST, effect: str
    ) -> Value:
        def mark(inner: Frame, changer: ast.AST) -> None:
            inner.emit(Construct(changer, effect), effect)

        return calls.call_watched(frame, callee, given, node, mark)

    def as_declared(self, said: Value, unknown: Unknown) -> Value:
        """Fills in the unknown from its annotation, unless that only names an object's class."""
        return unknown if type(said) is Instance else declarations.filled(said, unknown)

    def construct(self, frame: Frame, cls: Class, given: Arguments, node: ast.AST) -> Value:
        if cls.metaclass and (maker := members.member(frame, cls.metaclass.mro, "__call__")):
            return frame.call(maker, given.after(cls), node)
        return instances.construct_anew(frame, cls, given, node)

    def get_attribute(self, frame: Frame, owner: Instance, name: str, node: ast.AST) -> Value:
        reads = frame.state.compilation.reads
        if not (reads and frame.is_traced) or name in reads.attributes.get(owner, ()):
            return lookup.get(frame, owner, name, node)
        reads.note_attribute(owner, name, frame.place(node))
        found = lookup.get(frame, owner, name, node)
        if owner.is_module:
            frame.library.check_read(frame, owner, found, node)
        return found

    def set_attribute(
        self, frame: Frame, owner: Value, name: str, value: Value, node: ast.AST
    ) -> None:
        if isinstance(owner, (Instance, Class)):
            frame.state.compilation.stores[owner, name] = frame.place(node)
            if (reads := frame.state.compilation.reads) and owner.born < reads.began:
                reads.written.setdefault((owner, name), owner.attributes.get(name))
                if isinstance(owner, Instance):
                    reads.note_attribute(owner, name, None)
        if frame.is_traced:
            _check_store(frame, owner, value, node)
        if type(owner) is Instance and name == "__class__" and type(value) is Class:
            owner.cls = value
        elif type(owner) is Instance and name == lookup.COMPUTED:
            lookup.put_plainly(frame, owner, STR, value, node)
        elif type(owner) is Instance:
            lookup.put(frame, owner, Const(name), value, node)
        elif type(owner) is Class:
            frame.state.heap.set(owner, name, kept(value))
        elif type(owner) is Namespace and (module := frame.state.module(owner.path)):
            names.set_global(frame, module, name, kept(value))
        else:
            if frame.is_traced and type(node) is ast.Attribute:  # the heap doesn't hold it
                narrowing.refine(frame, node, value)
            frame.library.store(frame, owner, name, value, node)

    def set_global(self, frame: Frame, name: str, value: Value) -> None:
        if reads := frame.state.compilation.reads:
            old = frame.state.imports.resolved[frame.module].get(name)
            reads.written.setdefault((frame.module, name), old)
        names.set_global(frame, frame.module, name, kept(value))

    def global_value(self, frame: Frame, module: Module, name: str, before: int) -> Value | None:
        earlier = [each for each in module.bindings.of(name) if each.statement.lineno < before]
        if module is frame.state.imports.script:
            # The script runs its assignments in order, so `f = compile(f)` has yet to replace `f`.
            defined = [each for each in earlier if not isinstance(each.statement, ast.Assign)]
            earlier = defined or earlier

        def bound(statement: ast.stmt) -> Value:
            if (
                isinstance(statement, (ast.Assign, ast.AnnAssign))
                and (statement, name) not in frame.state.imports.bound
            ):
                effects.run_loose_code(
                    frame, module, statement.lineno
                )  # it may read what they fill
            return names.bound_by(frame, module, statement, name)

        return names.combine(guards.bindings_that_run(frame, module, earlier), before, bound)

    def keeps_gap(self, cause: Unknown) -> bool:
        return True


def _most_counts(frame: Frame, length: int) -> int:
    """How many rounds of a loop over ints are run one by one."""
    state = frame.state
    is_optional_model = state.branching and frame.name.endswith("__init__")
    if state.budget.shortcuts and is_optional_model and length > _MAX_OPTIONAL_ROUNDS:
        state.budget.shortcuts.dropped_layers = True
        return _ROUNDS_OF_A_LONG_OPTIONAL_LOOP
    return _MAX_DEFAULT_ROUNDS if state.by_default else _MAX_ROUNDS


def _any_count(left: Seq) -> Scalar | None:
    """One of the ints that a loop has yet to count through, with the bounds that they have."""
    counts = containers.values_in(left)
    if len(counts) < 2 or (left.rest and (type(left.rest) is not Scalar or left.rest.size is None)):
        return None
    ends = [end for each in counts for end in sizes.bounds(measures.dim_of(each))]
    return Scalar("int", size=sizes.within(min(ends), max(ends)))


def _check_store(frame: Frame, owner: Value, value: Value, node: ast.AST) -> None:
    if isinstance(owner, (Instance, Class, Namespace)):
        support.note_change(frame, node, 0 if isinstance(owner, Namespace) else owner.born)
    if type(owner) is not Instance or not owner.is_temporary:
        frame.library.check_leaving(frame, value, node)
