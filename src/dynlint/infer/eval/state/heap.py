"""Keeps changes to objects honest under branches that weren't decided.

Inside such a branch a change simply happens. When the branch ends, each object that is older than
it takes what it held before and what it holds now.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from dynlint.infer.domain.lattice import join, join_optional, merge_sequences
from dynlint.infer.domain.values import CLOCK, Class, Dict, Instance, Seq, Unknown, Value

Mutable = Seq | Dict | Instance | Class


class _Table(NamedTuple):
    entries: dict[Any, Value]
    maybe: frozenset[Any]
    keys: Value | None = None
    rest: Value | None = None


class _Region(NamedTuple):
    opened: int
    before: dict[Mutable, Seq | _Table]


class _Cyclic(Protocol):
    def release(self) -> None: ...


class Heap:
    def __init__(self) -> None:
        self.regions: list[_Region] = []
        self.exposed: dict[Value, Unknown] = {}
        """Modules that were handed to code which isn't read, and which it may have changed."""
        self.exposed_kinds: set[str] = set()
        """The classes, of those that a library model supplies, whose objects were handed to it."""
        self.unrun: dict[Seq, list[Callable[[Any, ast.AST], None]]] = {}
        """For a generator, what a frame does to get each element, and then to reach the end."""
        self.addresses: dict[Value, int] = {}
        """What `id` has given for each object."""
        self.cyclic: list[_Cyclic] = []
        self.tables: list[dict[Any, Any]] = []
        """The events of each summary, which refer back to it."""

    def release(self) -> None:
        """Undoes every cycle, since collecting them took a third of a large run's time."""
        for part in self.cyclic:
            part.release()
        for table in self.tables:
            table.clear()

    def open(self) -> None:
        self.regions.append(_Region(next(CLOCK), {}))

    def close(self, depth: int, keep: bool) -> None:
        """Ends every branch above `depth`. Without `keep`, their changes are undone."""
        while len(self.regions) > depth:
            for held, before in self.regions.pop().before.items():
                if keep and self.regions and held.born < self.regions[-1].opened:
                    self.regions[-1].before.setdefault(held, before)
                _put(held, _either(before, _state(held)) if keep else before)

    def touch(self, held: Mutable) -> None:
        """Saves an object's state for the open branch. Call it before changing the object."""
        if self.regions:
            opened, before = self.regions[-1]
            if held.born < opened and held not in before:
                before[held] = _state(held)

    def become(self, held: Seq | Dict, changed: Seq | Dict) -> None:
        self.touch(held)
        held.live = True
        _put(held, _state(changed))

    def set(self, held: Dict | Instance | Class, key: Any, value: Value | None) -> None:
        """Sets an entry or an attribute. A value of None deletes it."""
        self.touch(held)
        table = held.entries if isinstance(held, Dict) else held.attributes
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
        if key in held.maybe:
            held.maybe -= {key}


def _state(held: Mutable) -> Seq | _Table:
    if isinstance(held, Seq):
        return held.like(held.items, held.rest)
    if isinstance(held, Dict):
        return _Table(dict(held.entries), held.maybe, held.keys, held.rest)
    return _Table(dict(held.attributes), held.maybe)


def _either(old: Seq | _Table, new: Seq | _Table) -> Seq | _Table:
    if isinstance(old, Seq) or isinstance(new, Seq):
        assert isinstance(old, Seq) and isinstance(new, Seq)
        return merge_sequences(old, new)
    entries = dict(old.entries)
    for key, value in new.entries.items():
        entries[key] = join(entries[key], value) if key in entries else value
    maybe = old.maybe | new.maybe | (old.entries.keys() ^ new.entries.keys())
    keys, rest = join_optional(old.keys, new.keys), join_optional(old.rest, new.rest)
    return _Table(entries, frozenset(maybe), keys, rest)


def _put(held: Mutable, state: Seq | _Table) -> None:
    if isinstance(held, Seq) or isinstance(state, Seq):
        assert isinstance(held, Seq) and isinstance(state, Seq)
        held.items, held.rest = state.items, state.rest
        return
    # In place, since an instance shares its table with its `__dict__`.
    table = held.entries if isinstance(held, Dict) else held.attributes
    table.clear()
    table.update(state.entries)
    held.maybe = state.maybe
    if isinstance(held, Dict):
        held.keys, held.rest, held.is_closed = state.keys, state.rest, state.rest is None
