"""Finds the uncompiled functions and loops that take many steps, and bring no model nearer."""

from __future__ import annotations

import ast
from collections import Counter

_LONG_CALL = 150
_MAX_WASTE = 2500
_MIN_CALLS = 2
_MAX_REPEATS = 12
_MAX_IDLE_STEPS = 400


class Labour:
    def __init__(self) -> None:
        self.models = 0
        """How many modules have been built, compiled or traced."""
        self.repeats = 0
        """How many compiled calls in a row were like ones that had been traced."""
        self._steps: Counter[ast.AST] = Counter()
        self._calls: Counter[ast.AST] = Counter()
        self._useful: set[ast.AST] = set()

    def note(self, function: ast.AST, steps: int, models_before: int) -> None:
        if self.models > models_before:
            self._useful.add(function)
        elif steps > _LONG_CALL:
            self._steps[function] += steps
            self._calls[function] += 1

    def is_wasted(self, function: ast.AST) -> bool:
        """Once it is, further calls give an unknown result, as if the steps had run out."""
        return (
            function in self._steps
            and self._steps[function] > _MAX_WASTE
            and self._calls[function] >= _MIN_CALLS
            and function not in self._useful
        )


class Stint:
    """Watches one uncompiled loop, such as one of training steps, for when it stops teaching."""

    def __init__(self, labour: Labour, steps: int) -> None:
        self._labour = labour
        self._repeats = labour.repeats
        self._models, self._steps = labour.models, steps

    def is_idle(self, steps: int) -> bool:
        """Whether its last rounds built and traced nothing new, at some cost."""
        if self._labour.models != self._models:
            self._models, self._steps = self._labour.models, steps
        is_repeating = self._labour.repeats > max(self._repeats, _MAX_REPEATS)
        return is_repeating or steps - self._steps > _MAX_IDLE_STEPS
