"""Everything that one run knows, in parts.

A run is one pass of the interpreter over a file's roots. Its strategy (eval/strategies/) says how
calls, loops and objects are followed. Nothing here is shared between runs but the `FileContext`.
"""

from __future__ import annotations

import ast
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from dynlint.core.options import AnalysisOptions
from dynlint.infer.domain.pins import Varying
from dynlint.infer.domain.roots import Compiler, CompileSite, Root, Traced
from dynlint.infer.domain.timeline import Timeline
from dynlint.infer.domain.values import Class, Dict, Instance, Origin, Unknown, Value
from dynlint.infer.domain.whole_run import Place
from dynlint.infer.eval.state.budget import Budget
from dynlint.infer.eval.state.heap import Heap
from dynlint.infer.eval.state.reads import Reads
from dynlint.launch.command.line import Command
from dynlint.semantic.module import Module
from dynlint.semantic.modules import ModuleStore
from dynlint.semantic.resolve import Resolver

_Part = TypeVar("_Part")


class FileContext(NamedTuple):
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

    __slots__ = ("branching", "classes", "may_catch", "saw_library_call")

    def __init__(self, classes: list[Value], branching: int) -> None:
        self.classes = classes
        self.branching = branching
        self.may_catch = False
        """One path raised into it, while others went on."""
        self.saw_library_call = False
        """It is open around a call that isn't read, and which may raise anything."""


class Subgraph(NamedTuple):
    """A running body, such as that of `checkpoint`, which must not change older objects."""

    opened: int
    on_change: Callable[[Any, ast.AST], None]
    """Is given the frame and the node that change one."""


@dataclass(slots=True)
class Imports:
    """The globals of modules. A name is bound when it is first read, and not at the import."""

    globals: dict[tuple[str, str], Value | None] = field(default_factory=dict)
    resolved: defaultdict[Module, dict[str, Value]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """What names that aren't local mean to a module's functions."""
    bound: dict[tuple[ast.AST, str], Value] = field(default_factory=dict)
    """What each statement of a module gave each name."""
    scopes: dict[str, Any] = field(default_factory=dict)
    """A frame at the end of each module, for reading annotations."""
    conditions: dict[ast.AST, bool | None] = field(default_factory=dict)
    """Which way each `if` and `try` at the top of a module went."""
    imported: dict[Module, deque[ast.stmt]] = field(default_factory=dict)
    """Each module that has been read from, and those of its effects that have yet to run."""
    running: set[Module] = field(default_factory=set)
    binding: list[Module] = field(default_factory=list)
    """The modules with a name half bound, whose other statements must wait for it."""
    registries: set[Dict] = field(default_factory=set)
    """Dicts that were made empty while a module was imported."""
    registered: set[Module] = field(default_factory=set)
    """Modules whose decorators have all run."""
    public_names: dict[Value, list[str]] = field(default_factory=dict)
    """The qualified names of installed definitions that a rule or a library model listens for."""
    class_names: dict[Class, list[str]] = field(default_factory=dict)
    """The names by which installed classes were imported."""
    depth: int = 0
    """How many imports are under way."""
    script: Module | None = None
    """The module that runs as the program, whose globals are its frame's variables."""


@dataclass(slots=True)
class Calls:
    stack: list[object] = field(default_factory=list)
    catchers: list[Catcher] = field(default_factory=list)
    entered: set[ast.AST] = field(default_factory=set)
    """The functions that have been called."""
    user_call: CompileSite | None = None
    """The user's uncompiled call that led into the library code that is now running."""
    latest: CompileSite | None = None
    """The uncompiled call that began last."""
    trace_began: int = 0
    """When the running compiled call began."""
    changed_older_dict: bool = False
    """Whether that call has changed a dict that it didn't make."""
    subgraph: Subgraph | None = None
    at_yield: dict[ast.AST, Callable[[Value], None]] = field(default_factory=dict)
    """The body of the `with` that each running `contextmanager` function yields to."""
    guards_asked: int = 0
    """How often code has asked whether it is being compiled."""
    depth: int = 0
    """How many calls of any kind are running, those that library models make included."""

    @contextmanager
    def inside(self, activation: object) -> Iterator[None]:
        self.stack.append(activation)
        try:
            yield
        finally:
            self.stack.pop()


@dataclass(slots=True)
class Memo:
    """Results that are worked out once in a run."""

    declared: dict[ast.AST, Value] = field(default_factory=dict)
    """What each annotation says, and what each default is."""
    instances: dict[Hashable, Instance] = field(default_factory=dict)
    variants: defaultdict[Hashable, int] = field(default_factory=lambda: defaultdict(int))
    """How many different forms of one thing have been met, so that they can be bounded."""


class Round(NamedTuple):
    loop: Place
    began: int
    """By `CLOCK`. It is the same for both passes over the loop's body."""
    is_later: bool


@dataclass(slots=True)
class Compilation:
    """What has been handed to a compiler, and the state that torch is in."""

    roots: dict[Hashable, Root] = field(default_factory=dict)
    """What a summary run has yet to trace."""
    compilers: list[Compiler] = field(default_factory=list)
    traces: list[Traced] = field(default_factory=list)
    """What a concrete run compiled, as it came to it."""
    switched_off: set[CompileSite] = field(default_factory=set)
    """Sites that were reached while compiling was switched off."""
    varying: Varying | None = None
    traced: Value | None = None
    """What a concrete run is tracing."""
    timeline: Timeline | None = None
    """Set while a concrete run traces a compile call: the innermost call of a module."""
    reads: Reads | None = None
    """Set while a program's compiled call is traced."""
    stores: dict[tuple[object, str], Place] = field(default_factory=dict)
    """The last store to each attribute and global, and with no name, to each container."""
    uncompiled_calls: dict[Value, Place | None] = field(default_factory=dict)
    """The functions and modules that have a compiled wrapper, and where each has run without it."""
    calls: int = 0
    """How many calls of compiled code the program has made."""
    rounds: list[Round] = field(default_factory=list)
    """The uncompiled loops in which the pass under way stands for any number of rounds."""
    settings: Dict = field(default_factory=lambda: Dict({}, live=True))
    """Torch's global state, such as Dynamo's flags. The heap follows it through branches."""

    set_up_gaps: list[Unknown] = field(default_factory=list)
    """What set-up code did that wasn't followed, and that may affect anything compiled later."""

    refusals: list[Origin] = field(default_factory=list)
    """Where the program's own parser would refuse its command, and why."""
    unread_configs: list[Origin] = field(default_factory=list)
    """Where a config couldn't be read, and why."""

    varies_options: bool = False
    """With no command, whether each option may have any value, and not just its default."""
    has_options: bool = False

    def add_root(self, root: Root) -> None:
        key = (root.target.key(), root.request, root.arguments and root.arguments.key())
        self.roots.setdefault((*key, root.site), root)


class RunState:
    def __init__(
        self, context: FileContext, by_default: bool = False, command: Command | None = None
    ) -> None:
        self.home = context.home.path
        """The file whose roots are analysed."""
        self.store, self.resolver, self.options = context.store, context.resolver, context.options
        self.is_watched = context.is_watched
        self.modules = context.modules
        self.command = command
        """The line that starts the program, if the user gave one."""
        self.by_default = by_default
        """A concrete run of a class, in which whatever nobody gave takes its default."""
        self.imports, self.calls, self.memo = Imports(), Calls(), Memo()
        self.heap, self.budget, self.compilation = Heap(), Budget(), Compilation()
        self.branching = 0
        """Undecided branches that are open, in all running frames."""
        self._parts: dict[type, Any] = {}

    def of(self, kind: type[_Part]) -> _Part:
        """State that a library model keeps for the length of the run, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        part: _Part = self._parts[kind]
        return part

    def module(self, path: str) -> Module | None:
        if path not in self.modules:
            loaded = self.store.load(path)
            self.modules[path] = loaded if isinstance(loaded, Module) else None
        return self.modules[path]

    def may_bind(self, path: str, name: str) -> bool:
        """A test that is much cheaper than parsing, for the many files behind star imports."""
        return self.store.may_bind(path, name)

    def qualified_name(self, module: Module, name: str) -> str:
        return f"{self.resolver.module_name(module.path)}.{name}"

    def fork(self) -> int:
        """Enters code that may not run. Pass the result to `rejoin`."""
        self.heap.open()
        self.branching += 1
        return self.branching - 1

    def rejoin(self, depth: int, keep: bool = True) -> None:
        if len(self.heap.regions) > depth:
            self.heap.close(depth, keep)
        self.branching = depth

    @contextmanager
    def at_import(self) -> Iterator[None]:
        """A module's code is run on demand, but it really ran earlier and unconditionally."""
        heap, calls, imports = self.heap, self.calls, self.imports
        saved = heap.regions, self.branching, calls.catchers
        heap.regions, self.branching, calls.catchers = [], 0, []
        allowance, self.budget.allowance = (
            self.budget.allowance,
            None,
        )  # a binding is never left half made
        imports.depth += 1
        if is_outermost := imports.depth == 1:
            self.budget.swap_with_imports()
        try:
            yield
        finally:
            if is_outermost:
                self.budget.swap_with_imports()
            imports.depth -= 1
            self.budget.allowance = allowance
            heap.regions, self.branching, calls.catchers = saved

    def release(self) -> None:
        self.heap.release()
        vars(self).clear()
