"""Terminal colours, by what they mark."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

Role = Literal["error", "warning", "good", "strong", "gutter", "help", "removed", "added"]
Paint = Callable[[Role, str], str]

_CODES: dict[Role, str] = {
    "error": "1;31",
    "warning": "1;33",
    "good": "1;32",
    "strong": "1",
    "gutter": "1;34",
    "help": "1;36",
    "removed": "31",
    "added": "32",
}


def painter(colour: bool) -> Paint:
    def paint(role: Role, text: str) -> str:
        return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if colour and text else text

    return paint
