"""Turn each call of return_probes.toml into probes that can be traced."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator

import torch

from tests.conformance.tables.probes import Probe, return_probes
from tests.conformance.tables.return_values import observe, resolve

LAYERS = ("torch.nn", "einops.layers.torch")
SETUP = """
from tests.conformance.tables.return_values import operands
globals().update(operands({0!r}, {0!r}))
"""
# As in a model, the operands are computed, and not the graph's own inputs.
OPERANDS = "t, u, v, w, i, m = [each.clone() for each in given]"
GIVEN = "given = t, u, v, w, i, m\n"


def spelt_out(section: str, name: str, call: ast.Call) -> str:
    """`f(t, u)` as a model would write it."""
    if section == "Tensor.attributes":
        return f"{ast.unparse(call.args[0])}.{name}"
    if section == "Tensor":
        method = ast.Attribute(call.args[0], name)
        return ast.unparse(ast.Call(method, call.args[1:], call.keywords))
    return ast.unparse(ast.Call(ast.Name(f"{section}.{name}"), call.args, call.keywords))


@functools.cache
def api_probes() -> list[Probe]:
    found = [probe for key, text in return_probes().items() for probe in probes_of(*key, text)]
    return sorted(found, key=lambda probe: probe.setup)


def probes_of(section: str, name: str, text: str) -> Iterator[Probe]:
    function = resolve(section, name)
    with torch.random.fork_rng(devices=[]):
        accepted = (each for each in ("float", "int") if observe(function, text, each, each))
        dtype = function and next(accepted, None)
    if not dtype:
        return
    subject, setup = f"{section}.{name}", SETUP.format(dtype) + GIVEN
    module = "" if section.startswith("Tensor") else subject
    call = ast.parse(text, mode="eval").body
    assert isinstance(call, ast.Call)
    if section not in LAYERS:
        yield Probe(
            subject, f"{OPERANDS}; result = {spelt_out(section, name, call)}", module, setup, ""
        )
        return
    assert isinstance(call.func, ast.Call)
    build = spelt_out(section, name, call.func)
    use = f"{OPERANDS}; result = {ast.unparse(ast.Call(ast.Name('layer'), call.args, []))}"
    yield Probe(subject, f"layer = {build}; {use}", module, setup, "")
    yield Probe(f"{subject}()", use, module, f"{setup}layer = {build}\n", "")
