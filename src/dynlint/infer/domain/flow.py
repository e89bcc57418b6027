"""A tensor's place in the autograd graph, which only a program's concrete run follows.

Values hold these, so the values and places that these hold in turn are left untyped here.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dynlint.infer.domain.conditions import Conditions


@dataclass(eq=False, slots=True)
class Storage:
    """What a tensor shares with its views. Autograd counts the changes that are made in place."""

    born: int
    version: int = 0
    changed_when: int = 0
    changed_at: Any = None
    conditions: Conditions = ()
    """Those under which the last change happens."""
    is_state: bool = False
    """It is a parameter's or a buffer's."""
    module: Any = None
    """The layer whose weights it is, or the module that `parameters()` listed it from."""
    alias_of: Storage | None = None
    """Set for a `.data`, which shares memory but keeps a count of its own."""


@dataclass(eq=False, slots=True)
class Flow:
    needs_grad: bool | None
    storage: Storage
    born: int
    parents: tuple[Flow, ...] = ()
    """What its gradient flows back to."""
    place: Any = None
    saved: list[tuple[Flow, int]] = field(default_factory=list)
    """The tensors that its gradient needs, each with the version that it had."""
    dtype: str = ""
    """Such as "float16", if it is known."""
    is_cheap: bool = True
    """Only elementwise operators lead to it, so the backward pass may compute it again."""
    state: frozenset[Storage] = frozenset()
    """The buffers from which only elementwise operators lead to it."""
    is_only_state: bool = False
    refusal: str = ""
    """Why the backward pass can't be compiled through it, as a key of `BackwardFault`."""
    is_inference: bool = False
    is_detached: bool = False
    is_dense: bool = False
    """It is known to be contiguous, so that reshaping it makes a view."""
    is_expanded: bool = False
    call: object = None
    """The compiled call that gave it."""
    slope_of: object = None
    """The compiled call of which it is a gradient, made with `create_graph=True`."""
