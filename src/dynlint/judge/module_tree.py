"""The modules that a compile call runs, as a tree in which each has its own verdict."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from dynlint.core.overview import VERDICTS, ModuleVerdict, ReadinessVerdict, Stop
from dynlint.infer.domain.events import Event, GapEvent
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.timeline import Timeline
from dynlint.infer.domain.values import Dict, Instance, Value, options_of


class Mark(NamedTuple):
    """An event that keeps the module around it from being ready."""

    event: Event
    verdict: ReadinessVerdict
    stop: Stop | None = None


@dataclass
class _Node:
    """All the calls of one module from one parent."""

    called_as: str
    keys: dict[Hashable, None] = field(default_factory=dict)
    children: dict[Instance, _Node] = field(default_factory=dict)

    def absorb(self, timeline: Timeline) -> None:
        for entry in timeline.entries:
            if type(entry) is Timeline and entry.module:
                if entry.module not in self.children:
                    self.children[entry.module] = _Node("" if timeline.module else _callee(entry))
                self.children[entry.module].absorb(entry)
            else:
                self.keys[entry] = None


def module_tree(timelines: Iterable[Timeline], marks: Sequence[Mark]) -> tuple[ModuleVerdict, ...]:
    top = _Node("")
    for timeline in timelines:
        top.absorb(timeline)
    by_key: dict[Hashable, list[Mark]] = {}
    for mark in marks:
        by_key.setdefault(mark.event.identity, []).append(mark)
    placed = set(_keys_in(top))
    unplaced = [mark for mark in marks if mark.event.identity not in placed or _taints_all(mark)]

    def judge(module: Instance, node: _Node, name: str) -> ModuleVerdict:
        own = [mark for key in node.keys for mark in by_key.get(key, ())]
        own += [mark for mark in unplaced if _taints_all(mark) or _is_in_class_of(mark, module)]
        names = _names_in(module, node)
        children = _folded(judge(m, n, names.get(m, "")) for m, n in node.children.items())
        verdicts: list[ReadinessVerdict] = [
            *(m.verdict for m in own),
            *(c.verdict for c in children),
        ]
        return ModuleVerdict(
            name,
            module.cls.name if module.cls else module.external.rpartition(".")[2],
            min(verdicts, key=VERDICTS.index, default="ready"),
            tuple(dict.fromkeys(mark.stop for mark in own if mark.stop)),
            children,
        )

    # A program that builds its model anew for each call gives equal trees.
    return tuple(dict.fromkeys(judge(m, n, n.called_as) for m, n in top.children.items()))


def _keys_in(node: _Node) -> Iterator[Hashable]:
    yield from node.keys
    for child in node.children.values():
        yield from _keys_in(child)


def _taints_all(mark: Mark) -> bool:
    return type(mark.event) is GapEvent and mark.event.use == "set-up"


def _is_in_class_of(mark: Mark, module: Instance) -> bool:
    function = mark.event.frame.function
    return bool(function and module.cls and function.owner in module.cls.mro)


def _callee(timeline: Timeline) -> str:
    """How a compiled function names a module. The compile call itself names none."""
    return quote(timeline.call.func) if isinstance(timeline.call, ast.Call) else ""


def _names_in(parent: Instance, node: _Node) -> dict[Value, str]:
    """The dotted names of the modules that `parent` calls, which may lie inside containers."""
    names: dict[Value, str] = {parent: ""}
    holders = [parent] if node.children else []
    for holder in holders:
        table = holder.contents.entries if type(holder.contents) is Dict else {}
        for key, held in table.items():
            for child in map(uncompiled, options_of(held)):
                if type(child) is Instance and child not in names:
                    names[child] = f"{names[holder]}.{key}".removeprefix(".")
                    holders += [child] * (child not in node.children)
    return names


def _folded(modules: Iterable[ModuleVerdict]) -> tuple[ModuleVerdict, ...]:
    """Makes one of each run of layers that differ only in their number in a list."""

    def apart_from_number(module: ModuleVerdict) -> ModuleVerdict:
        holder, _, last = module.name.rpartition(".")
        return module._replace(name=f"{holder}.") if last.isdigit() else module

    folded = []
    for _, run in groupby(modules, apart_from_number):
        first, *rest = run
        if rest:
            last = rest[-1].name.rpartition(".")[2]
            first = first._replace(name=last and f"{first.name}-{last}", copies=len(rest) + 1)
        folded.append(first)
    return tuple(folded)
