"""Terminal colours, by what they mark."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

Role = Literal["error", "warning", "good", "strong", "gutter", "help", "removed", "added"]
Paint = Callable[[Role, str], str]

_STYLES: dict[Role, str] = {
    "error": "bold red",
    "warning": "bold yellow",
    "good": "bold green",
    "strong": "bold",
    "gutter": "bold blue",
    "help": "bold cyan",
    "removed": "red",
    "added": "green",
}


def painter(colour: bool) -> Paint:
    if not colour:
        return lambda role, text: text
    from rich.style import Style

    return lambda role, text: Style.parse(_STYLES[role]).render(text)
