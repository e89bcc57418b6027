"""Everything that is known while one file's roots are analysed."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.options import AnalysisOptions, Request
from dynlint.infer.domain.values import Arguments, Class, Instance, Value
from dynlint.semantic.module import Module
from dynlint.semantic.modules import ModuleStore
from dynlint.semantic.resolve import Resolver

if TYPE_CHECKING:
    from dynlint.infer.frame import Frame


class Root(NamedTuple):
    target: Value
    request: Request
    arguments: Arguments | None = None
    """What a call site passes, if one was seen."""
    speculative: bool = False
    """A hook on a module that can't be seen, which may never be compiled."""


class Compiler(Value):
    """`torch.compile(...)` with its options given, and its `target` once that is."""

    __slots__ = ("request", "target")

    def __init__(self, request: Request, target: Value | None) -> None:
        self.request = request
        self.target = target

    def key(self) -> Hashable:
        return (self.request, self.target and self.target.key())


class World:
    def __init__(
        self,
        home: Module,
        store: ModuleStore,
        resolver: Resolver,
        options: AnalysisOptions,
        is_watched: Callable[[str], bool],
    ) -> None:
        self.home = home.path
        """The file whose roots are analysed."""
        self.store = store
        self.resolver = resolver
        self.options = options
        self.is_watched = is_watched
        """Whether any rule wants to hear of calls of this name."""
        self.consulted = {home.path}
        self.modules: dict[str, Module | None] = {home.path: home}
        self.globals: dict[tuple[str, str], Value | None] = {}
        self.resolved: defaultdict[Module, dict[str, Value]] = defaultdict(dict)
        """What names that aren't local mean to a module's functions."""
        self.bound: dict[tuple[ast.AST, str], Value] = {}
        """What each statement of a module gave each name."""
        self.declared: dict[ast.AST, Value] = {}
        self.summaries: dict[Hashable, Frame] = {}
        self.variants: defaultdict[Hashable, int] = defaultdict(int)
        self.instances: dict[Hashable, Instance] = {}
        self.stack: list[ast.AST] = []
        self.unseen_arguments: dict[Hashable, Value] = {}
        self.scopes: dict[str, Frame] = {}
        """A frame at the end of each module, for reading annotations."""
        self.unseen_calls: dict[Hashable, dict[str, Value]] = {}
        self.guards_asked = 0
        self.branching = 0
        """Undecided branches that are open, in all running frames."""
        self.removed_hooks: set[ast.AST] = set()
        """Registrations that uncompiled code undoes."""
        self.cyclic: list[Frame | Class | Instance] = []
        self.roots: dict[Hashable, Root] = {}

    def module(self, path: str) -> Module | None:
        if path not in self.modules:
            self.consulted.add(path)
            loaded = self.store.load(path)
            self.modules[path] = loaded if isinstance(loaded, Module) else None
        return self.modules[path]

    def may_bind(self, path: str, name: str) -> bool:
        """A test that is much cheaper than parsing, for the many files behind star imports."""
        self.consulted.add(path)
        return self.store.may_bind(path, name)

    def release(self) -> None:
        """Undo every cycle, since collecting them took a third of a large run's time."""
        for part in self.cyclic:
            part.release()
        vars(self).clear()

    def add_root(self, root: Root) -> None:
        key = (root.target.key(), root.request, root.arguments and root.arguments.key())
        self.roots.setdefault(key, root)

    def qualified_name(self, module: Module, name: str) -> str:
        return f"{self.resolver.module_name(module.path)}.{name}"
