"""Bounds the work of a concrete run.

A step is a call or a round of a loop. Besides the total, the budget watches for uncompiled
functions and loops that take many steps without building or compiling any module, such as data
loading, so that they can be cut short. What is cut short becomes unknown.
"""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from dynlint.infer.domain.values import Origin, Value

MAX_STEPS = 60_000
"""Calls and rounds of loops, in a concrete run's script, and again in each thing it compiles."""
MAX_TOTAL = 150_000
_LONG_CALL = 150
_MAX_WASTE = 2500
_MIN_CALLS = 2
_MAX_REPEATS = 12
_MAX_IDLE_STEPS = 400
_MAX_COSTLY_REPEATS = 1
_MAX_DULL_CALLS = 300


@dataclass(slots=True)
class Allowance:
    """The steps that code may take without building or compiling a module."""

    steps: int
    began_at: int
    models: int


@dataclass(slots=True)
class Shortcuts:
    """What a run skips if it only looks for findings under other options, so no gap matters."""

    idle_calls: set[Hashable] = field(default_factory=set)
    """The slow calls of a module that built and compiled nothing. They aren't made again."""
    dropped_layers: bool = False
    """A model that an option picks was built with only its first layers."""
    compiles_parts: bool = False
    """A module called compiled code, so the number of its layers may decide a recompile."""


class Budget:
    def __init__(self) -> None:
        self.left = MAX_TOTAL
        """Steps left for the whole run. Nothing within one program renews them."""
        self.cut_short_at: Origin | None = None
        """The first call that was skipped because the steps had run out."""
        self.steps = self._other_steps = 0
        self.models = 0
        """How many modules have been built, compiled or traced."""
        self.changes = 0
        """How many attributes of modules have been set."""
        self.eager_calls = 0
        """How many calls uncompiled code has made, those of libraries included."""
        self.repeats = 0
        """How many compiled calls were just like one that had been traced."""
        self.novelties = 0
        """How many compiled calls were traced, or gave an earlier trace's symbols new values."""
        self.allowance: Allowance | None = None
        """Set while uncompiled code runs that is given up on if it only takes time."""
        self.spent_in_package: Counter[str] = Counter()
        self.endless_loops: set[ast.While] = set()
        """Those that have used up their rounds once, so that nested ones don't multiply."""
        self.shortcuts: Shortcuts | None = None
        self._spent_in: Counter[ast.AST] = Counter()
        self._calls: Counter[ast.AST] = Counter()
        self._useful: set[ast.AST] = set()
        self.followed_with: defaultdict[ast.AST, set[Value]] = defaultdict(set)
        """The modules that each slow function was given, and left alone, in a followed call."""

    def is_spent(self) -> bool:
        """Counts a step."""
        self.steps += 1
        self.left -= 1
        return self.steps > MAX_STEPS or self.left < 0

    def check_allowance(self) -> None:
        allowance = self.allowance
        if allowance and allowance.models != self.models:
            allowance.models, allowance.began_at = self.models, self.left
        elif allowance and allowance.began_at - self.left > allowance.steps:
            raise Abandoned

    def restart(self, total: int) -> None:
        """For the next class, in a run that follows several."""
        self.left = total
        self.steps = self._other_steps = 0

    def swap_with_imports(self) -> None:
        """Imports have steps of their own."""
        self.steps, self._other_steps = self._other_steps, self.steps

    def note(
        self, function: ast.AST, steps: int, models_before: int, given: Iterable[Value]
    ) -> None:
        if self.models > models_before:
            self._useful.add(function)
        elif steps > _LONG_CALL:
            self._spent_in[function] += steps
            self._calls[function] += 1
            self.followed_with[function].update(given)

    def is_exhausted_by(self, function: ast.AST) -> bool:
        """Whether the function has had its share of steps, with no module to show for them."""
        return (
            function in self._spent_in
            and self._spent_in[function] > _MAX_WASTE
            and self._calls[function] >= _MIN_CALLS
            and function not in self._useful
        )


class LoopBudget:
    """Tells when further rounds of an uncompiled loop, such as training's, show nothing new."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._repeats, self._novelties, self._dull_rounds = budget.repeats, budget.novelties, 0
        self._models, self._steps, self._calls = budget.models, budget.steps, budget.eager_calls

    def is_exhausted(self, rounds_left: int = 0) -> bool:
        """Call before each round. A long loop whose rounds are costly is given fewer of them."""
        budget = self._budget
        if budget.models != self._models:
            self._models, self._steps = budget.models, budget.steps
        if budget.novelties != self._novelties:
            self._dull_rounds, self._calls = 0, budget.eager_calls
        else:
            self._dull_rounds += budget.repeats != self._repeats
        self._repeats, self._novelties = budget.repeats, budget.novelties
        is_costly = (
            rounds_left > _MAX_REPEATS and budget.eager_calls - self._calls > _MAX_DULL_CALLS
        )
        return (
            self._dull_rounds > (_MAX_COSTLY_REPEATS if is_costly else _MAX_REPEATS)
            or budget.steps - self._steps > _MAX_IDLE_STEPS
        )


class Abandoned(Exception):
    """Unwinds uncompiled code that has used up its allowance."""
