"""A cell of a recorded table, and the small programs that decide it. Needs no torch."""

from __future__ import annotations

import re
import sys
import textwrap
from typing import NamedTuple

_ALIASES = {
    "np": "import numpy as np",
    "nn": "from torch import nn",
    "F": "import torch.nn.functional as F",
    "checkpoint": "from torch.utils.checkpoint import checkpoint",
}
_SUBMODULES = re.compile(
    r"\b(scipy\.\w+|unittest\.mock|torch\.utils\.(?:flop_counter|_python_dispatch)"
    r"|torch\.nn\.utils\.prune|torch\.nn\.attention\.flex_attention)\."
)
_DOTTED = re.compile(r"(?<![\w.'])(\w+)(\.?)")
_BARE_MODULES = ("math", "builtins")


class Probe(NamedTuple):
    """A cell may have several, which must all agree."""

    subject: str
    operation: str
    script: str


def script(*parts: str) -> str:
    """The parts, after the imports that they need."""
    body = "\n".join(filter(None, parts))
    imports = {"import torch", *(f"import {name}" for name in _SUBMODULES.findall(body))}
    for word, dot in _DOTTED.findall(body):
        if word in _ALIASES:
            imports.add(_ALIASES[word])
        elif word in sys.stdlib_module_names and (dot or word in _BARE_MODULES):
            imports.add(f"import {word}")
    return "\n".join([*sorted(imports), body, ""])


def indented(code: str, levels: int = 1) -> str:
    return textwrap.indent(code, "    " * levels)


def compiled(target: str, backend: str = "eager") -> str:
    return f"compiled = torch.compile({target}, fullgraph=True, backend={backend!r})"
