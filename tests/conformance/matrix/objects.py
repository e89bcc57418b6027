"""The probes of operations by kinds of value, from kinds.toml."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.conformance.matrix.scripts import Probe, compiled, indented, script
from tests.conformance.tables.claims import read_toml

SPEC = read_toml(Path(__file__).with_name("kinds.toml"))
_INPUT = "torch.full((4, 4), 0.5)"
_OF_SUBCLASSES = "touch iterate length contains get-item set-item truth hash equal add call leave"


def kinds() -> Iterator[tuple[str, dict[str, Any]]]:
    yield from SPEC["kinds"].items()
    for base, arguments in SPEC["bases"].items():
        setup = (
            f"class Own({base.removeprefix('builtins.')}):\n    def __exit__(self, *error): pass"
        )
        columns = f"{_OF_SUBCLASSES} set-attribute with-tensor"
        yield (
            f"subclass of {base}",
            {"value": f"Own({arguments})", "setup": setup, "columns": columns},
        )
    for name, arguments in SPEC["distributions"]["arguments"].items():
        maker = f"torch.distributions.{name}"
        value = f"{maker}({arguments})"
        setup = f"p, q = torch.full((3,), 2.0), torch.full((3,), 0.25)\ns = {value}.sample()"
        uses = SPEC["distributions"]["uses"]
        yield maker, {"value": value, "setup": setup, "columns": "touch leave", "uses": uses}


def statements(kind: dict[str, Any]) -> Iterator[tuple[str, str]]:
    known = SPEC["operations"] | SPEC["other-operations"]
    words = SPEC["defaults"] | kind
    for name in kind.get("columns", "").split() or SPEC["operations"]:
        yield name, re.sub(r"\b[A-Z]{3,}\b", lambda word: words[word[0]], known[name])
    for use in kind.get("uses", "").split():
        member, bracket, _ = use.partition("(")
        yield f".{member}{'()' if bracket else ''}", f"result = v.{use}"


def _body(statement: str) -> str:
    """The recorder reads `v` and `result` from the frame of the uncompiled run."""
    is_returned = statement.startswith("return")
    return statement if is_returned else f"{statement}\nreturn x + (1 if result is None else 2)"


def _stored(setup: str, value: str, statement: str) -> str:
    return script(
        setup,
        "class Model(nn.Module):\n    def __init__(self):\n        super().__init__()",
        indented(f"self.v, self.w = {value}, {value}", 2),
        "    def forward(self, x):\n        v, w = self.v, self.w",
        indented(_body(statement), 2),
        compiled("Model()"),
        f"compiled({_INPUT})",
    )


def _passed(setup: str, value: str, statement: str) -> str:
    step = f"def step(x, v, w):\n{indented(_body(statement))}"
    return script(setup, step, compiled("step"), f"compiled({_INPUT}, {value}, {value})")


def _made_inside(setup: str, value: str, statement: str) -> str:
    second = f"w = {value}" if re.search(r"\bw\b", statement) else ""
    lines = "\n".join(filter(None, [f"v = {value}", second, _body(statement)]))
    return script(
        setup, f"def step(x):\n{indented(lines)}", compiled("step"), f"compiled({_INPUT})"
    )


def probes() -> Iterator[Probe]:
    for name, kind in kinds():
        values = kind["value"] if isinstance(kind["value"], list) else [kind["value"]]
        ways = {"given": [(name, _stored), (name, _passed)], "new": [(f"new {name}", _made_inside)]}
        chosen = ways[kind["only"]] if "only" in kind else [*ways["given"], *ways["new"]]
        for operation, statement in statements(kind):
            for subject, write in chosen:
                for value in values:
                    yield Probe(subject, operation, write(kind.get("setup", ""), value, statement))
