"""Call each API of returns.toml for real, and say which kinds describe what came back."""

from __future__ import annotations

import importlib
from typing import Any

import torch

CLASSES = {"bool": torch.bool, "int": torch.int64, "float": torch.float32}
PYTHON_KINDS = {
    bool: {"py-bool"},
    int: {"py-int", "size"},
    float: {"py-float"},
    type(None): {"none"},
}


def resolve(section: str, name: str) -> Any:
    """The callable behind a name, or None where this installation lacks it."""
    if section == "Tensor.attributes":
        return (lambda tensor: getattr(tensor, name)) if hasattr(torch.Tensor, name) else None
    try:
        owner = torch.Tensor if section == "Tensor" else importlib.import_module(section)
    except ImportError:
        return None
    return getattr(owner, name, None)


def operands(first: str, second: str) -> dict[str, Any]:
    """What a probe may name. `t` and `v` have the first dtype class, `u` and `w` the second."""
    matrix = torch.tensor([[2, 1], [1, 3]])
    return {
        "torch": torch,
        "nn": torch.nn,
        "t": matrix.to(CLASSES[first], copy=True),
        "u": matrix.to(CLASSES[second], copy=True),
        "v": matrix[0].to(CLASSES[first], copy=True),
        "w": matrix[1].to(CLASSES[second], copy=True),
        "ones": lambda *size: torch.ones(size, dtype=CLASSES[first]),
        "rand": torch.rand,
        "i": torch.tensor([0, 1]),
        "j": torch.tensor([[0, 1], [1, 0]]),
        "m": matrix > 1,
        "box": torch.tensor([[0.0, 0.0, 2.0, 2.0], [1.0, 1.0, 3.0, 3.0]]),
    }


def dtype_class(tensor: torch.Tensor) -> str:
    """Complex counts as float: neither can serve as a mask or an index."""
    if tensor.dtype == torch.bool:
        return "bool"
    return "float" if tensor.is_floating_point() or tensor.is_complex() else "int"


def kinds_of(value: object, first: str, second: str) -> set[str]:
    """Every kind that is true of one value, given the dtype classes that went in."""
    if isinstance(value, torch.Tensor):
        found = dtype_class(value)
        predicted = {
            "same": first,
            "promote": max(first, second, key=list(CLASSES).index),
            "count": "int" if first == "bool" else first,
        }
        return {"tensor", found} | {kind for kind, wanted in predicted.items() if wanted == found}
    if isinstance(value, tuple | list) and value and isinstance(value[0], torch.Tensor):
        classes = [dtype_class(each) if torch.is_tensor(each) else None for each in value]
        kinds = {"tuple"} if all(each is None or torch.is_tensor(each) for each in value) else set()
        if set(classes) == {first}:
            kinds.add("tensors")
        if classes == [first, "int"]:
            kinds.add("pair")
        return kinds or {"other"}
    return PYTHON_KINDS.get(type(value), {"other"})


def observe(function: Any, probe: str, first: str, second: str) -> set[str] | None:
    """None when torch rejects these dtypes."""
    try:
        value = eval(probe, {"f": function, **operands(first, second)})
    except Exception:
        return None
    return kinds_of(value, first, second)


def true_kinds(function: Any, probe: str) -> set[str] | None:
    """The kinds that hold for every dtype class that the call accepts; None if it takes none."""
    runs = [observe(function, probe, each, each) for each in CLASSES]
    accepted = [kinds for kinds in runs if kinds is not None]
    if not accepted:
        return None
    kinds = set.intersection(*accepted)
    if "promote" not in (observe(function, probe, "int", "float") or ()):
        kinds.discard("promote")
    return kinds
