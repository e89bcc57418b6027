"""Turns known values into Python's own and back, so that Python can work a result out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from dynlint.infer.domain.values import Const, Dict, External, Seq, Value
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame

MAX_NUMBER = 1 << 64
MAX_LENGTH = 5000
_MAX_NESTING = 6
_KINDS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "shape": tuple,
    "list": list,
    "set": set,
    "iterator": list,
}
_MAX_VALUES = 20_000
"""In all the arguments of one fold. Shared parts can make a small program's value huge."""


class _NotKnown(Exception):
    pass


def _native(value: Value, allowance: Iterator[int], depth: int = 0) -> Any:
    if next(allowance, None) is None:
        raise _NotKnown
    if type(value) is Const:
        return value.value
    if depth < _MAX_NESTING and type(value) is Seq and value.is_complete:
        items = [_native(item, allowance, depth + 1) for item in value.items]
        return _KINDS.get(value.kind, tuple)(items)
    if depth < _MAX_NESTING and type(value) is Dict and value.is_complete:
        return {key: _native(held, allowance, depth + 1) for key, held in value.entries.items()}
    raise _NotKnown


def as_value(frame: Frame, native: Any) -> Value:
    if type(native) is int and abs(native) > MAX_NUMBER:
        raise _NotKnown
    if isinstance(native, (str, bytes, list, tuple, set, dict)) and len(native) > MAX_LENGTH:
        raise _NotKnown
    if type(native) is dict:
        return frame.mapping({key: as_value(frame, held) for key, held in native.items()})
    if type(native) in (list, tuple, set):
        ordered = sorted(native, key=repr) if type(native) is set else native
        return frame.sequence(type(native).__name__, [as_value(frame, each) for each in ordered])
    return containers.from_key(native)


def fold(
    frame: Frame,
    function: Callable[..., Any],
    positional: Iterable[Value],
    keywords: dict[str, Value] | None = None,
) -> Value | None:
    """`function` must be pure, and quick on any arguments within the bounds."""
    allowance = iter(range(_MAX_VALUES))
    try:
        given = [_native(value, allowance) for value in positional]
        named = {name: _native(value, allowance) for name, value in (keywords or {}).items()}
        return as_value(frame, function(*given, **named))
    except _NotKnown:
        return None
    except Exception as error:
        if isinstance(error, (ValueError, ArithmeticError, LookupError)):  # the program's own
            raising.throw(frame, External(f"builtins.{type(error).__name__}"))
        return None
