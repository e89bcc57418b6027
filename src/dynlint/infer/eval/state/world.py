"""Everything that one run knows.

A *general* run takes every path that a user could switch on, and interprets a function once for
each kind of arguments. An *exact* run follows one program with its own values, call by call.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from dynlint.core.options import AnalysisOptions
from dynlint.infer.domain.pins import Varying
from dynlint.infer.domain.roots import Compiler, Root, Site, Traced
from dynlint.infer.domain.summary import Summary
from dynlint.infer.domain.values import Dict, Instance, Unknown, Value
from dynlint.infer.eval.state.heap import Heap
from dynlint.infer.eval.state.labour import Labour
from dynlint.semantic.module import Module
from dynlint.semantic.modules import ModuleStore
from dynlint.semantic.resolve import Resolver

MAX_STEPS = 60_000
"""Calls and rounds of loops, in an exact run's script, and again in each thing that it compiles."""


class Surroundings(NamedTuple):
    """What the runs for one file share."""

    home: Module
    store: ModuleStore
    resolver: Resolver
    options: AnalysisOptions
    is_watched: Callable[[str], bool]
    """Whether any rule wants to hear of calls of this name."""
    modules: dict[str, Module | None]


class Catcher:
    """An open `try`, or a call such as `hasattr` that swallows an exception."""

    __slots__ = ("branching", "classes", "may_catch")

    def __init__(self, classes: list[Value], branching: int) -> None:
        self.classes = classes
        self.branching = branching
        self.may_catch = False
        """One path raised into it, while others went on."""


class _Cyclic(Protocol):
    def release(self) -> None: ...


class World:
    def __init__(self, shared: Surroundings, exact: bool = False, by_default: bool = False) -> None:
        self.shared = shared
        self.home = shared.home.path
        """The file whose roots are analysed."""
        self.store, self.resolver, self.options = shared.store, shared.resolver, shared.options
        self.is_watched = shared.is_watched
        self.modules = shared.modules
        self.exact = exact
        self.by_default = by_default
        """An exact run of a class, in which whatever nobody gave takes its default."""
        self.globals: dict[tuple[str, str], Value | None] = {}
        self.resolved: defaultdict[Module, dict[str, Value]] = defaultdict(dict)
        """What names that aren't local mean to a module's functions."""
        self.bound: dict[tuple[ast.AST, str], Value] = {}
        """What each statement of a module gave each name."""
        self.declared: dict[ast.AST, Value] = {}
        self.summaries: dict[Hashable, Summary[Any] | None] = {}
        """None while the call runs."""
        self.variants: defaultdict[Hashable, int] = defaultdict(int)
        self.instances: dict[Hashable, Instance] = {}
        self.stack: list[object] = []
        self.unseen_arguments: dict[Hashable, Value] = {}
        self.scopes: dict[str, Any] = {}
        """A frame at the end of each module, for reading annotations."""
        self.unseen_calls: dict[Hashable, dict[str, Value]] = {}
        self.guards_asked = 0
        self.branching = 0
        """Undecided branches that are open, in all running frames."""
        self.removed_hooks: set[ast.AST] = set()
        """Registrations that uncompiled code undoes."""
        self.exposed: dict[Instance, Unknown] = {}
        """The modules that were given to code which isn't read."""
        self.hooked = Dict({}, live=True)
        """Each module and registration of a hook. The heap notes those that only some paths ran."""
        self.cyclic: list[_Cyclic] = []
        self.tables: list[dict[Any, Any]] = []
        """The events of each summary, which refer back to it."""
        self.roots: dict[Hashable, Root] = {}
        self.compilers: list[Compiler] = []
        self.traces: list[Traced] = []
        """What an exact run compiled, as it came to it."""
        self.results: dict[Hashable, Value] = {}
        """What each kind of compiled call last gave."""
        self.switched_off: set[Site] = set()
        """Sites that it came to while compiling was switched off."""
        self.script: Module | None = None
        """The module that runs as the program, whose globals are its frame's variables."""
        self.way_in: Site | None = None
        """The user's uncompiled call that an exact run has followed into a library."""
        self.entered: set[ast.AST] = set()
        """The functions that an exact run has called."""
        self.addresses: dict[Value, int] = {}
        """What `id` has given for each object."""
        self.varying: Varying | None = None
        self.blocks: defaultdict[Hashable, list[Instance]] = defaultdict(list)
        """The modules of one class that one site has compiled."""
        self.per_block: frozenset[tuple[Value, str]] = frozenset()
        """Attributes that take more values among those than Dynamo will compile for."""
        self.heap = Heap()
        self.labour = Labour()
        self.catchers: list[Catcher] = []
        self.steps = self._other_steps = 0
        self.guards: dict[ast.AST, bool | None] = {}
        """Which way each `if` and `try` at the top of a module went."""
        self.imported: dict[Module, None] = {}
        self.binding: list[Module] = []
        """Those with a name half bound, whose other statements must wait for it."""
        self.registries: set[Dict] = set()
        """Dicts that were made empty while a module was imported."""
        self.importing = 0
        self.registered: set[Module] = set()
        """Modules whose decorators have all run."""
        self.settings = Dict({}, live=True)
        """The state of libraries, such as Dynamo's flags, under keys of their models' choosing."""

    def module(self, path: str) -> Module | None:
        if path not in self.modules:
            loaded = self.store.load(path)
            self.modules[path] = loaded if isinstance(loaded, Module) else None
        return self.modules[path]

    def may_bind(self, path: str, name: str) -> bool:
        """A test that is much cheaper than parsing, for the many files behind star imports."""
        return self.store.may_bind(path, name)

    def fork(self) -> int:
        """Enters code that may not run. Pass the result to `rejoin`."""
        if self.exact:
            self.heap.open()
        self.branching += 1
        return self.branching - 1

    def rejoin(self, depth: int, keep: bool = True) -> None:
        if self.exact:
            self.heap.close(depth, keep)
        self.branching = depth

    def restart_steps(self) -> None:
        self.steps = self._other_steps = 0

    @contextmanager
    def at_import(self) -> Iterator[None]:
        """A module's code is run on demand, but it really ran earlier and unconditionally."""
        saved = self.heap.regions, self.branching, self.catchers
        self.heap.regions, self.branching, self.catchers = [], 0, []
        self.importing += 1
        if is_outermost := self.importing == 1:  # imports have steps of their own
            self.steps, self._other_steps = self._other_steps, self.steps
        try:
            yield
        finally:
            if is_outermost:
                self.steps, self._other_steps = self._other_steps, self.steps
            self.importing -= 1
            self.heap.regions, self.branching, self.catchers = saved

    def is_spent(self) -> bool:
        """Counts a step."""
        self.steps += 1
        return self.steps > MAX_STEPS

    def release(self) -> None:
        """Undo every cycle, since collecting them took a third of a large run's time."""
        for part in self.cyclic:
            part.release()
        for table in self.tables:
            table.clear()
        vars(self).clear()

    def add_root(self, root: Root) -> None:
        key = (root.target.key(), root.request, root.arguments and root.arguments.key())
        self.roots.setdefault((*key, root.site), root)

    def qualified_name(self, module: Module, name: str) -> str:
        return f"{self.resolver.module_name(module.path)}.{name}"
