"""The ways in which reading a configuration can give less than its values."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePath


class Refused(Exception):
    """The real library would stop the program here. The message says why."""


class NotUnderstood(Exception):
    """What the real library would do isn't known, so the whole result is unknown.

    The message gives the cause and, after a semicolon, the remedy if there is a particular one.
    """


@dataclass(frozen=True)
class Unknown:
    """One value, or one annotation, that isn't known. Those beside it still are."""

    reason: str


_PLAIN = (type(None), bool, int, float, complex, str, bytes, list, tuple, set)


def is_plain(value: object) -> bool:
    """Whether the value is data that can be looked into. Its items may still be opaque."""
    return type(value) in _PLAIN or isinstance(value, (dict, PurePath))
