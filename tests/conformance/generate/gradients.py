"""Find what each operator saves for the backward pass, and which are views or lack a derivative.

It also lists what `torch.compile` accepts as a backend, a mode and an option.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
import torch._inductor
from torch.utils._pytree import tree_leaves

from tests.conformance.tables.probes import return_probes
from tests.conformance.tables.return_values import operands, resolve

SECTIONS = (
    *("torch", "Tensor", "Tensor.attributes", "torch.nn", "torch.nn.functional"),
    *("torch.linalg", "torch.fft", "torch.special"),
)
COPY_AT_TIMES = frozenset(
    [
        "as_tensor",
        "asarray",
        "contiguous",
        "cpu",
        "flatten",
        "float",
        "ravel",
        "reshape",
        "reshape_as",
        "to",
        "type",
        "type_as",
        "Flatten",
        "Identity",
    ]
)
"""These gave the probe's own tensor back, but copy one of another dtype, device or layout."""


class Call(NamedTuple):
    function: Any
    given: list[Any]
    keywords: dict[str, Any]


def call_of(section: str, name: str, text: str) -> Call:
    function = resolve(section, name)

    def catch(*given: Any, **keywords: Any) -> Any:
        if section != "torch.nn":
            return Call(function, list(given), keywords)
        layer = function(*given, **keywords)
        return lambda *inputs: Call(layer, list(inputs), {})

    call = eval(text, {"f": catch, **operands("float", "float")})
    assert isinstance(call, Call)
    return call


def memory(value: Any) -> int | None:
    is_dense = isinstance(value, torch.Tensor) and value.layout == torch.strided
    return value.untyped_storage().data_ptr() if is_dense else None


def facts_of(call: Call, place: int | None) -> Iterator[str]:
    """With a gradient wanted for one argument, or with None for a layer's own weights."""
    given = [each.detach().clone() if torch.is_tensor(each) else each for each in call.given]
    if isinstance(call.function, torch.nn.Module):
        call.function(*given)  # a lazy layer makes its weights
        call.function.requires_grad_(place is None)
    if place is not None:
        given[place] = given[place].requires_grad_().clone()
    saved: list[torch.Tensor] = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        result = call.function(*given, **call.keywords)
    outputs = [each for each in tree_leaves(result) if torch.is_tensor(each) and each.requires_grad]
    who = "weights" if place is None else place
    if not outputs:
        return
    yield f"flows-{who}"
    names = {memory(outputs[0]): "result"}
    if isinstance(call.function, torch.nn.Module):
        names |= {memory(each): "weights" for each in call.function.parameters()}
    names |= {memory(each): str(n) for n, each in enumerate(given) if torch.is_tensor(each)}
    yield from (f"saves-{who}-{names.get(memory(each), 'own')}" for each in saved)
    if place == 0 and outputs[0]._base is given[0]:
        yield "view"
    try:
        torch.autograd.backward(outputs[0], torch.ones_like(outputs[0]))
    except (NotImplementedError, RuntimeError) as error:
        if "derivative" in str(error) and "not implemented" in str(error):
            yield f"no-derivative-{who}"


def find_facts(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    warnings.simplefilter("ignore")
    found = set()
    for (section, name), text in return_probes().items():
        if section not in SECTIONS or name.endswith("_") or not is_wanted(f"{section}.{name}"):
            continue
        for place in (None, 0, 1, 2):
            with contextlib.suppress(Exception), torch.random.fork_rng(devices=[]):
                facts = set(facts_of(call_of(section, name, text), place))
                facts -= {"no-derivative-0"} if name == "bernoulli" else set()  # only its `p=` form
                facts -= {"view"} if name in COPY_AT_TIMES else set()
                found |= {f"{fact}.{section}.{name}" for fact in facts}
    return found, {}


def find_settings(is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    backends = [each for each in torch._dynamo.list_backends(()) if "TESTING" not in each]
    found = {f"backend.{each}" for each in backends}
    found |= {f"mode.{each}" for each in torch._inductor.list_mode_options()}
    for name, value in torch._inductor.config.get_config_copy().items():
        is_flag = torch._inductor.config.get_type(name) is bool and type(value) is bool
        found.add(f"{'flag' if is_flag else 'option'}.{name}")
    return found, {}
