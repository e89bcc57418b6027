"""Probes made of torch's own test samples (OpInfo and ModuleInfo), which vary the arguments."""

from __future__ import annotations

import contextlib
import copy
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils._pytree import tree_leaves

from tests.conformance.tables.probes import Probe

MOST_FORMS = 6
SETUP = "from tests.conformance.generate import samples\nforms = samples.{}\n"
Form = tuple[Any, tuple[Any, ...], dict[str, Any]]
"""What to call, with which arguments."""


def kind_of(value: object) -> object:
    """Samples of one kind differ only in sizes and numbers, which tracing doesn't turn on."""
    if isinstance(value, torch.Tensor):
        return value.dtype
    if isinstance(value, list | tuple):
        return frozenset(map(kind_of, value))
    if isinstance(value, dict):
        return frozenset((key, kind_of(each)) for key, each in value.items())
    return value if isinstance(value, bool | str | None) else type(value)


def is_ordinary(form: Form) -> bool:
    tensors = [each for each in tree_leaves(form[1:]) if isinstance(each, torch.Tensor)]
    is_dense = all(each.layout == torch.strided and each.numel() for each in tensors)
    return is_dense and (not tensors or tensors[0].ndim > 0)


def distinct(forms: Iterable[tuple[object, Form]]) -> list[Form]:
    """One form of each kind that runs eagerly, spread evenly if there are many."""
    found: dict[object, Form] = {}
    for kind, form in forms:
        if kind not in found and is_ordinary(form):
            with contextlib.suppress(Exception):
                call, arguments, keywords = copy.deepcopy(form)
                call(*arguments, **keywords)
                found[kind] = form
    if not found:
        raise LookupError("no sample runs")
    kept = list(found.values())
    return kept[:: -(-len(kept) // MOST_FORMS)]


def function_of(name: str) -> Callable[..., Any] | None:
    found = functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), torch)
    return found if callable(found) else None


@functools.cache
def operator_forms(place: int) -> list[Form]:
    info = op_db[place]
    dtype = torch.float32 if torch.float32 in info.supported_dtypes("cpu") else torch.int64
    call = function_of(info.name) or getattr(torch.Tensor, info.name)
    given = [((each.input, *each.args), each.kwargs) for each in info.sample_inputs("cpu", dtype)]
    return distinct(((*map(kind_of, a), kind_of(k)), (call, a, k)) for a, k in given)


@functools.cache
def layer_forms(place: int) -> list[Form]:
    info = module_db[place]
    forms = []
    for training in (True, False):
        for each in info.module_inputs_func(info, "cpu", torch.float32, False, training):
            made, used = each.constructor_input, each.forward_input
            layer = info.module_cls(*made.args, **made.kwargs).train(training)
            kind = (training, *map(kind_of, (made.args, made.kwargs, used.args, used.kwargs)))
            forms.append((kind, (layer, used.args, used.kwargs)))
    return distinct(forms)


def sample_probes() -> Iterator[Probe]:
    """All the forms of a name are traced at once."""
    called = "result = [call(*given, **named) for call, given, named in forms]"
    for place, info in enumerate(op_db):
        setup = SETUP.format(f"operator_forms({place})")
        if function_of(info.name) and not info.name.startswith("torch."):
            yield Probe(f"torch.{info.name}", called, "", setup, "")
        elif callable(getattr(torch.Tensor, info.name, None)) and info.name[0] != "_":
            method = called.replace("call(*given,", f"given[0].{info.name}(*given[1:],")
            yield Probe(f"Tensor.{info.name}", method, "", setup, "")
    for place, info in enumerate(module_db):
        if getattr(torch.nn, name := info.module_cls.__name__, None) is info.module_cls:
            yield Probe(f"torch.nn.{name}()", called, "", SETUP.format(f"layer_forms({place})"), "")
