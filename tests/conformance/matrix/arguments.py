"""The probes of numpy's keywords, and of numbers that are held in arrays and tensors."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from pathlib import Path

from dynlint.torchdb.traceable import is_known_to_trace
from tests.conformance.matrix.scripts import Probe, compiled, indented, script
from tests.conformance.tables.claims import read_toml
from tests.conformance.tables.probes import HERE, argument_probes, call_probes, expand

SPEC = read_toml(Path(__file__).with_name("arguments.toml"))
_TENSORS = """x, v, i = torch.eye(4) + 0.25, torch.ones(4), torch.tensor([1, 0, 2, 1])
m, image = x > 0.5, torch.ones(2, 4, 6, 6)"""
_INPUTS = "x, v, i, m, image"
_FOR_LAYERS = """v, i = torch.ones(4, 4), torch.tensor([1, 0, 2, 1])
row, image = torch.ones(2, 4, 6), torch.ones(2, 4, 6, 6)"""
_WITH_NUMPY = (2, 13)


def _program(setup: str, body: str, backend: str, number: str = "None") -> str:
    step = f"def step({_INPUTS}, given):\n{indented(body)}"
    call = f"compiled({_INPUTS}, {number})"
    return script(_TENSORS, setup, step, compiled("step", backend), call)


def _with_numpy(setup: str, call: str) -> str:
    return _program(setup, f"made = {call}\nreturn x + (made is None)", "eager")


def numpy_probes() -> Iterator[Probe]:
    """A cell is a position of the plainest call, or a keyword, with its value if that is a word."""
    for probe in (*call_probes(), *call_probes(HERE.parent / "generate" / "known_probes.toml")):
        name, plainest = probe.subject, probe.statement.removeprefix("result = ")
        if not name.startswith(("numpy.", "ndarray.")) or not is_known_to_trace(name, _WITH_NUMPY):
            continue
        call = ast.parse(plainest, mode="eval").body
        if not isinstance(call, ast.Call):
            continue
        given = {each.arg for each in call.keywords}
        for place in (*range(len(call.args)), *given):
            yield Probe(name, str(place), _with_numpy(probe.setup, plainest))
        for keyword, samples in SPEC["keywords"].items():
            for sample in () if keyword in given else samples:
                value = ast.parse(sample.replace("CALL", plainest), mode="eval").body
                longer = ast.Call(
                    call.func, call.args, [*call.keywords, ast.keyword(keyword, value)]
                )
                is_word = isinstance(value, ast.Constant) and isinstance(value.value, (str, bool))
                cell = f"{keyword}={sample.strip(chr(39))}" if is_word else keyword
                yield Probe(name, cell, _with_numpy(probe.setup, ast.unparse(longer)))
    for dtype in SPEC["dtypes"]["names"].split():
        cell = dtype.replace("np.", "numpy.") if dtype[0] in "n'" else f"builtins.{dtype}"
        for call in (
            f"np.ones(2, dtype={dtype})",
            f"np.ones(2).astype({dtype})",
            f"np.ones(2, {dtype}) + 1",
        ):
            yield Probe("dtype", cell, _with_numpy("", call))


def number_probes() -> Iterator[Probe]:
    """A cell is a parameter and what it is given: "numpy", "new-numpy" or "input"."""
    for probe in (*argument_probes(), *argument_probes(SPEC["calls"])):
        name, place = probe.subject.split()
        made, _, call = probe.statement.partition("; result = ")
        value = made.rpartition(" + ")[2]
        scalar, body = f"np.array([{value}])[0]", f"return {call}"
        if name.startswith("numpy."):
            continue
        ways = {
            "numpy": _program(f"number = {scalar}", body, "aot_eager"),
            "new-numpy": _program("", f"number = {scalar}\n{body}", "aot_eager"),
            "input": _program("", f"number = given\n{body}", "aot_eager", f"torch.tensor({value})"),
        }
        yield from (Probe(name, f"{place}:{kind}", source) for kind, source in ways.items())
    for line in expand(SPEC["layers"]):
        yield from _layer_probes(line)


def _layer_probes(line: str) -> Iterator[Probe]:
    call = ast.parse(line, mode="eval").body
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Call)
    inputs = ", ".join(map(ast.unparse, call.args))
    for place, keyword in enumerate(call.func.keywords):
        built = copy.deepcopy(call.func)
        built.keywords[place].value = ast.Name(f"np.array([{ast.unparse(keyword.value)}])[0]")
        source = script(
            _FOR_LAYERS,
            f"layer = nn.{ast.unparse(built)}",
            f"def step(v, i, row, image):\n    return layer({inputs})",
            compiled("step", "aot_eager"),
            "compiled(v, i, row, image)",
        )
        yield Probe(f"torch.nn.{ast.unparse(built.func)}", f"{keyword.arg}:numpy", source)
