"""The conditions under which code is reached."""

from __future__ import annotations

import ast
from typing import NamedTuple

TRAINING = "self.training"
HOOKED = "a hook"
"""The switch of a condition whose test is a hook's registration, which only some paths ran."""
OTHER_OPTIONS = "it is given other options"
APART = "the inputs' sizes vary apart"
UNLESS = "unless: "
"""Starts a switch that is a whole clause, such as "the lengths of `targets` vary"."""


class Condition(NamedTuple):
    """A test that wasn't decided, and the way that it went."""

    test: ast.AST
    holds: bool
    switch: str = ""
    """The option, argument or mode that decides it, if that is known."""
    is_off: bool = False
    """The test goes the other way by default, or outside training."""


Conditions = tuple[Condition, ...]


def switched_off(conditions: Conditions) -> list[Condition]:
    return [condition for condition in conditions if condition.is_off]
