"""The guards of one trace, made from the record of what it read.

There are two questions, and they err in opposite ways. May dynlint reuse the trace for another
call? Only if nothing that it could have depended on differs. Does Dynamo compile again? Only if
something that it surely guards is known to differ.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from dynlint.infer.domain import sizes
from dynlint.infer.domain.pins import SizeGuard
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.values import (
    TRUE,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    Namespace,
    Seq,
    Tensor,
    Unknown,
    Value,
    Wrapped,
    constant,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.reads import Read, Reads
from dynlint.infer.models.torch.compiled.cache import sources
from dynlint.infer.models.torch.compiled.cache.sources import Form, Inputs, Observed, Source
from dynlint.infer.models.torch.gradients import tracking
from dynlint.semantic.module import Module
from dynlint.torchdb.tables import names, prefixes

Forms = dict[Source, Form]
_MAX_UNREAD_ENTRIES = 64
_MAX_DEPTH = 40
_CONTAINERS = ("torch.nn.ModuleList", "torch.nn.ModuleDict")
_DEFINITIONS = (Function, Class, External, Namespace, Wrapped)


@dataclass
class Guards:
    forms: Forms = field(default_factory=dict)
    """Of all that the trace may have depended on."""
    absent: set[Source] = field(default_factory=set)
    checked: set[Source] = field(default_factory=set)
    """The sources that Dynamo surely guards."""
    symbols: dict[sizes.Axis, tuple[Source, type]] = field(default_factory=dict)
    """Each symbol's source and the type of its value, which is all that is guarded of it."""
    on_sizes: list[SizeGuard] = field(default_factory=list)

    def hints(self, observed: Observed) -> dict[sizes.Axis, float]:
        """The value that a call gives each symbol, leaving out those that don't fit one."""
        found = {}
        for axis, (source, kind) in self.symbols.items():
            value = constant(observed.get(source))
            if type(value) is kind and (axis.place is None or constant(observed[source]) > 1):
                found[axis] = constant(observed[source])
        return found

    def hold(self, observed: Observed, forms: Forms) -> bool:
        """Whether the trace stands for this call too."""
        if not self.forms.items() <= forms.items() or not self.absent.isdisjoint(observed):
            return False
        hints = self.hints(observed)
        return len(hints) == len(self.symbols) and not self._failed_on_sizes(hints)

    def failures(self, observed: Observed, forms: Forms) -> list[Source | SizeGuard]:
        """The guards of Dynamo's that the call certainly fails."""
        failed: list[Source | SizeGuard] = [
            source
            for source, form in self.forms.items()
            if source in self.checked and source in forms and form.differs_from(forms[source])
        ]
        hints = self.hints(observed)
        failed += [
            source
            for axis, (source, _) in self.symbols.items()
            if axis not in hints and type(observed.get(source)) is Const
        ]
        return [*failed, *self._failed_on_sizes(hints)]

    def _failed_on_sizes(self, hints: dict[sizes.Axis, float]) -> list[SizeGuard]:
        return [
            guard
            for guard in self.on_sizes
            if guard.value is not None
            and sizes.evaluated(guard.size, hints) not in (None, guard.value)
        ]


def expand(source: Source, value: Value, depth: int = 0) -> None:
    """Gives an argument's items and axes their sources, so that they can be symbols at once."""
    held: list[tuple[Hashable, Value]] = []
    if type(value) is Seq:
        held = list(enumerate(value.items))
    elif type(value) is Dict:
        held = list(value.entries.items())
    elif type(value) is Tensor and value.shape and not sources.has_fixed_shape(value):
        for place in range(len(value.shape.dims)):
            source.child("axis", place)
    for key, each in held if depth < sources.MAX_NESTING else ():
        expand(source.child("item", key), each, depth + 1)


class Recorder:
    """Walks from the call's inputs through all that the trace read, as it was before the trace."""

    def __init__(self, frame: Frame, reads: Reads, observed: Observed) -> None:
        self._frame, self._reads = frame, reads
        self.observed = observed
        """Gains the values of the sources that this trace is the first to read."""
        self._guards = Guards()
        self._visited: set[Value] = set()
        self._listed = {
            each.receiver
            for each in reads.evaluated
            if type(each) is Method and each.name in ("items", "keys", "values")
        }
        self._closures: dict[object, dict[str, Read]] = {}

    def record(self, tree: Source, inputs: Inputs) -> Guards:
        reads, outer = self._reads, []
        for (owner, name), read in reads.names.items():
            if isinstance(owner, (Module, Class)):
                outer.append((owner, name, read))
            else:
                self._closures.setdefault(owner, {})[name] = read
        target = inputs["target", None]
        is_torchs = type(target) is External or (type(target) is Instance and not target.cls)
        for step, value in inputs.items():
            is_used = value in reads.evaluated or is_torchs or type(value) is Unknown
            self._visit(tree.child(*step), value, is_used, 0)
        outer += [
            (owner, name, Read(None, None))
            for owner, name in reads.written
            if not isinstance(owner, Instance) and (owner, name) not in reads.names
        ]
        for owner, name, read in outer:
            if not self._is_settled(owner, read.value):
                source = tree.child("global", (owner, name))
                before = reads.written.get((owner, name), sources.global_at(self._frame, source))
                self._visit_read(source, read._replace(value=before), 0)
        return self._guards

    def _is_settled(self, owner: Module | Class, value: Value | None) -> bool:
        """A library's own definitions are many, and a program doesn't swap them between calls."""
        module = owner.module if isinstance(owner, Class) else owner
        is_library = self._frame.state.resolver.is_library(module.path)
        return is_library and isinstance(value, _DEFINITIONS)

    def _visit_read(self, source: Source, read: Read, depth: int) -> None:
        source.place = source.place or read.place
        if read.value is None:
            self._guards.absent.add(source)
        else:
            self._visit(source, read.value, read.place is not None, depth)

    def _visit(self, source: Source, value: Value, is_used: bool, depth: int) -> None:
        before = self._before(value)
        self._guards.forms[source] = sources.form_of(
            self._before(self.observed.setdefault(source, value))
        )
        if is_used:
            self._guards.checked.add(source)
        if type(value) is Const or depth > _MAX_DEPTH:
            return
        if type(value) is Tensor:
            expand(source, value)
            for axis in source.children.values():
                if size := sources.follow(self.observed[source], axis):
                    self._visit(axis, size, is_used, depth)
            return
        if value in self._visited:
            return
        self._visited.add(value)
        if type(value) is Instance:
            self._visit_instance(source, value, depth + 1)
        elif type(value) is Function:
            self._visit_closure(source, value, depth + 1)
        elif type(before) is Seq:
            for place, item in enumerate(before.items):
                self._visit(source.child("item", place), item, is_used, depth + 1)
        elif type(before) is Dict:
            self._visit_dict(source, before, is_used, value in self._listed, depth + 1)
        for key, part in sources.parts_of(before).items():
            is_sure = is_used and sources.holds_all_its_parts(before)
            self._visit(source.child("part", key), part, is_sure, depth + 1)

    def _before(self, value: Value) -> Value:
        return self._reads.contents.get(value, value) if isinstance(value, (Seq, Dict)) else value

    def _visit_dict(
        self, source: Source, held: Dict, is_used: bool, is_listed: bool, depth: int
    ) -> None:
        """Dynamo guards only the entries that are looked up, unless the dict is gone through."""
        looked_up = self._reads.evaluated.intersection(held.entries.values())
        self._visit_keys(source, held, is_used and is_listed, depth)
        for place, (key, value) in enumerate(held.entries.items()):
            if place < _MAX_UNREAD_ENTRIES or is_listed or value in looked_up:
                is_read = is_used and (value in looked_up or is_listed)
                self._visit(source.child("item", key), value, is_read, depth)

    def _visit_keys(self, source: Source, held: Dict, is_used: bool, depth: int) -> None:
        keys = source.child("keys", None)
        self._visit(keys, sources.follow(held, keys) or held, is_used, depth)

    def _visit_instance(self, source: Source, instance: Instance, depth: int) -> None:
        attributes = self._reads.attributes
        held = instance.contents
        if held and not instance.is_module:
            is_used = instance in self._reads.evaluated
            self._visit(source.child("contents", None), held, is_used, depth)
        if not self._ran(instance):
            return
        found = dict(attributes.get(instance, {}))
        if instance.hooks:  # Dynamo never looks again at a module that had none
            hooks = source.child("hooks", None)
            self._visit(hooks, Const(tuple(instance.hooks)), False, depth)
        if instance.is_module:
            called = next((each.place for each in found.values()), source.place)
            found = {**{n: Read(v, called) for n, v in self._within(instance).items()}, **found}
            if type(held) is Dict and instance.external in names("module-lists"):
                listed = source.child("contents", None)
                self.observed.setdefault(listed, held)
                self._visit_keys(listed, held, True, depth)
        for name, read in found.items():
            read = read._replace(value=read.value or TRUE) if name == "training" else read
            self._visit_read(source.child("attribute", name, instance.is_module), read, depth)

    def _ran(self, value: Value) -> bool:
        """Whether the trace used it. A container of modules is gone through, with no read."""
        value = uncompiled(value)
        if value in self._reads.attributes:
            return True
        return type(value) is Instance and value.external in _CONTAINERS and value.is_module

    def _within(self, module: Instance) -> dict[str, Value]:
        """What torch's own code reads of a module: its settings, and the submodules that ran."""
        children = module.contents.entries if type(module.contents) is Dict else {}
        found = {name: each for name, each in children.items() if self._ran(each)}
        if module.external not in ("", "torch.nn.Module"):
            own = module.attributes.items() if module.cls is None else ()
            found |= {name: each for name, each in own if name != "training"}
            if module.external.startswith(prefixes("layers-with-modes")):
                found["training"] = module.attributes.get("training", TRUE)
            found.setdefault(tracking.TRAINABLE, TRUE)
        return found

    def _visit_closure(self, source: Source, function: Function, depth: int) -> None:
        scope = function.closure
        while scope:
            for name, read in self._closures.get(scope, {}).items():
                self._visit_read(source.child("closure", name), read, depth)
            scope = scope.parent
