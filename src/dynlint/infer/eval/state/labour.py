"""Finds the uncompiled functions that take many steps and bring the run no nearer to a model."""

from __future__ import annotations

import ast
from collections import Counter

_LONG_CALL = 150
_MAX_WASTE = 2500
_MIN_CALLS = 2
_MAX_REPEATS = 12


class Labour:
    def __init__(self) -> None:
        self.models = 0
        """How many modules have been built or compiled."""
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

    def is_repeating(self, repeats_before: int) -> bool:
        """Whether a loop, such as one of training steps, only calls what was traced already."""
        return self.repeats > max(repeats_before, _MAX_REPEATS)
