"""Expand the compact probe files into one `Probe` per statement. Needs no torch."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tests.conformance.tables.claims import read_toml

HERE = Path(__file__).parent
ALIASES = {
    "np": "numpy",
    "F": "torch.nn.functional",
    "nn": "torch.nn",
    "D": "torch.distributions",
    "self": "Module",
}
LITERALS = ("str", "int", "float", "list", "tuple", "set", "dict", "shape")
ATTRIBUTE = re.compile(r"^(Tensor|ndarray)\.")
TENSORS = ("x", "v", "i", "m", "image")
ALTERNATIVES = re.compile(r"<([\w. ]+)>")
SLOT_MARKS = ("n", "kw")


class Probe(NamedTuple):
    subject: str
    """The table name; for a number argument, followed by a space and a position or keyword."""
    statement: str
    module: str
    """What to import so that the callee resolves; may go on past the module's own name."""
    setup: str
    rule: str


def expand(text: str) -> Iterator[str]:
    """One line per alternative: `os.<getcwd getpid>()` gives two."""
    for line in filter(None, map(str.strip, text.splitlines())):
        if found := ALTERNATIVES.search(line):
            for word in found[1].split():
                yield from expand(line[: found.start()] + word + line[found.end() :])
        else:
            yield line


def path_of(node: ast.expr) -> str:
    """`a.b(1).c` gives "a.b().c", and a literal gives its type."""
    if isinstance(node, ast.Attribute):
        return f"{path_of(node.value)}.{node.attr}"
    if isinstance(node, ast.Call):
        return f"{path_of(node.func)}()"
    if isinstance(node, ast.Name):
        return node.id
    return (type(node.value) if isinstance(node, ast.Constant) else type(node)).__name__.lower()


def name_of(callee: ast.expr, receivers: dict[str, str]) -> tuple[str, str]:
    """The name that tables use for a callee, and the module to import for it."""
    path = path_of(callee).replace("self.layer.", "self.").replace("x.shape.", "shape.")
    head, dot, rest = path.partition(".")
    bare = head.removesuffix("()")
    known = {**dict.fromkeys(TENSORS, "Tensor"), **ALIASES, **receivers}
    if head in known:
        return known[head] + dot + rest, ""
    if head in LITERALS and rest:
        return path, ""
    return (path, path.partition("(")[0]) if rest and bare == head else (f"builtins.{path}", "")


def call_probe(line: str, group: dict[str, Any]) -> Probe:
    receivers = group.get("receivers", {})
    is_context = line.startswith("with ")
    expression = ast.parse(line.removeprefix("with "), mode="eval").body
    if isinstance(expression, ast.Call):
        name, module = name_of(expression.func, receivers)
    elif is_context:
        name, module = f"{receivers[ast.unparse(expression)]}.__enter__", ""
    else:
        name, module = name_of(expression, receivers)
        name = ATTRIBUTE.sub(r"\1.attributes.", name)
    statement = f"{line}: result = x + 1" if is_context else f"result = {line}"
    return Probe(name, statement, module, group.get("setup", ""), group.get("rule", ""))


def call_probes(path: Path = HERE / "call_probes.toml") -> list[Probe]:
    groups = read_toml(path)["groups"]
    return [call_probe(line, group) for group in groups for line in expand(group["calls"])]


def is_slot(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in SLOT_MARKS


class FillSlots(ast.NodeTransformer):
    """Turn one marked number into a 0-d tensor, and the others into plain literals."""

    def __init__(self, chosen: ast.Call) -> None:
        self.column = chosen.col_offset

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not is_slot(node):
            return self.generic_visit(node)
        return ast.Name("number") if node.col_offset == self.column else node.args[0]


def spellings(call: ast.Call) -> Iterator[tuple[str, ast.Call, ast.Call]]:
    """Each way to pass each marked number: where it goes, its mark, and the whole call."""
    for position, argument in enumerate([*call.args, *call.keywords]):
        for slot in filter(is_slot, ast.walk(argument)):
            assert isinstance(slot, ast.Call)
            if isinstance(argument, ast.keyword):
                yield str(argument.arg), slot, call
            if ast.unparse(slot.func) == "n":
                moved = max(position + 1 - len(call.args), 0)
                leading = [*call.args, *(each.value for each in call.keywords[:moved])]
                yield str(position), slot, ast.Call(call.func, leading, call.keywords[moved:])


def argument_probes(calls: str = "") -> list[Probe]:
    probes = []
    for line in expand(calls or read_toml(HERE / "argument_probes.toml")["calls"]):
        call = ast.parse(line, mode="eval").body
        assert isinstance(call, ast.Call), line
        name, module = name_of(call.func, {})
        for place, slot, spelling in spellings(call):
            filled = ast.unparse(FillSlots(slot).visit(copy.deepcopy(spelling)))
            statement = f"number = zero.sum() + {ast.unparse(slot.args[0])}; result = {filled}"
            probes.append(Probe(f"{name} {place}", statement, module, "", "tensor-as-number"))
    return probes


def return_probes() -> dict[tuple[str, str], str]:
    """The call to make for each (section, name) of returns.toml."""
    return {
        (section, name): probe
        for section, probes in read_toml(HERE / "return_probes.toml").items()
        for probe, names in probes.items()
        for name in names.split()
    }
