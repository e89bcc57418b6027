"""How a builder gives up."""

from __future__ import annotations

from typing import NoReturn


class Refused(Exception):
    """The code is not of a shape that a builder can prove its rewrite for."""


def refuse() -> NoReturn:
    raise Refused


def require(condition: object) -> None:
    if not condition:
        raise Refused
