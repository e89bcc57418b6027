"""What a call does with an argument that is a symbol. It keeps it only if it is known to.

symbols.toml has recorded runs of torch's number arguments, and sizes.toml lists Python's own
functions. Any other use may pin the symbol, which is a gap once it could matter.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.pins import Pin, Varying
from dynlint.infer.domain.values import (
    Arguments,
    External,
    Origin,
    Scalar,
    Seq,
    Value,
    constant,
    held_by,
)
from dynlint.infer.eval.state import pinning, ranges
from dynlint.infer.eval.state.frame import Frame, Operator
from dynlint.torchdb.sizes import listed_use, shape_rule, use_by_python, use_by_torch, use_of_axes

_OPERATORS_OF_FLOATS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.cmpop)


def _is_float(varying: Varying, value: Value | None) -> bool:
    """Whether it comes from an input that is a float, as opposed to a ratio of sizes."""
    numbers = measures.numbers_in(value) if varying.floats else ()
    return any(sizes.axes_of(each.size or 0) & varying.floats for each in numbers)


def _is_noted(frame: Frame, varying: Varying, node: ast.AST) -> bool:
    is_guarded = bool(varying.guards) and varying.guards[-1].place.node is node
    return is_guarded or any(type(e) is Pin and e.node is node for e in frame.events.values())


def by_torch(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Of a function or a method, after its shape rule has noted the pins that it knows of."""
    varying = frame.state.compilation.varying
    if varying is None or not frame.is_traced or name.startswith(("numpy.", "builtins.")):
        return
    _by_axes(frame, name, given, node)
    positional = given.positional[name.startswith("Tensor.") :]
    places: dict[int | str, Value] = {**dict(enumerate(positional)), **given.keywords}  # type: ignore[dict-item]
    for place, value in places.items():
        if not measures.varying_in(value) or _is_noted(frame, varying, node):
            continue
        if _is_float(varying, value):
            is_kept = listed_use("keeps-floats", name) and type(place) is int
            if not is_kept and use_by_torch("float", name, place) != "kept":
                _pin_float(frame, varying, node, value)
            continue
        use = use_by_torch("int" if frame.tracer == "dynamo" else "export", name, place)
        if use in ("pinned", "broken") and not listed_use("count-pieces", name):
            pinning.pin(frame, node, "refused" if use == "broken" else "constant", value)
        elif use is None and not shape_rule(name):
            pinning.may_pin(frame, node)


def varying_axes(given: Arguments) -> list[sizes.Dim]:
    values = [*given.positional, *given.keywords.values()]
    shapes = [measures.shape_of(each) for value in values for each in held_by(value)]
    return [dim for shape in shapes if shape for dim in shape.dims if sizes.varies(dim)]


def _by_axes(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """A shape rule knows what its own call pins. For the others, there are recorded runs."""
    if not shape_rule(name):
        _use_axes(frame, name, varying_axes(given), node)


def _use_axes(frame: Frame, name: str, axes: list[sizes.Dim], node: ast.AST) -> None:
    use = use_of_axes(name) if axes else "kept"
    if use == "broken":
        pinning.pin(frame, node, "unshaped", measures.number_for(axes[0], frame.origin(node)))
    elif use == "pinned":
        pinning.may_pin(frame, node)
    elif not name.startswith("torch.distributions."):
        ranges.note_unfollowed(frame, node, axes)


@dataclass
class _Distributions:
    axes: dict[Origin | None, list[sizes.Dim]] = field(default_factory=dict)
    """The varying sizes of each one's parameters, by where it was made."""


def by_distribution(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> None:
    """Of making one, or of calling one of its methods."""
    if frame.state.compilation.varying is None or not frame.is_traced:
        return
    made = frame.state.of(_Distributions).axes
    if callee.name.rpartition(".")[2][:1].isupper():
        made[frame.origin(node)] = varying_axes(given)
    else:
        _use_axes(frame, callee.name, made.get(callee.origin, []), node)


def _pin_float(frame: Frame, varying: Varying, node: ast.AST, value: Value) -> None:
    """It is AOTAutograd that gives up on a float, so the "eager" backend may keep it."""
    if constant(varying.backend) == "eager":
        pinning.may_pin(frame, node)
    else:
        pinning.pin(frame, node, "real", value)


def by_operator(
    frame: Frame, op: Operator, left: Value, right: Value | None, node: ast.AST
) -> None:
    """Of a tensor and a number."""
    varying = frame.state.compilation.varying
    for value in (left, right) if varying and varying.floats and frame.is_traced else ():
        is_reversed = value is left and isinstance(op, ast.Sub)
        is_kept = isinstance(op, _OPERATORS_OF_FLOATS) and not is_reversed
        if varying and value and not is_kept and _is_float(varying, value):
            _pin_float(frame, varying, node, value)


def by_python(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Of anything but torch. A method is named like "int.bit_length"."""
    varying = frame.state.compilation.varying
    if varying is None or name.startswith(("torch.", "einops.")):
        return
    values = [*given.positional, *given.keywords.values()]
    is_deep = listed_use("looks-inside", name)
    numbers = Seq("tuple", [each for each in values if is_deep or type(each) is Scalar], live=True)
    if not measures.varying_in(numbers):
        return
    use = use_by_python(name)
    if not varying.is_counted and use != "pinned":  # the table's failures are Dynamo's
        use = "kept" if use == "kept" or listed_use("kept-by-export", name) else None
    if use == "kept" and _is_float(varying, numbers) and listed_use("pins-floats", name):
        _pin_float(frame, varying, node, numbers)
    elif use in ("pinned", "broken"):
        pinning.pin(frame, node, "refused" if use == "broken" else "constant", numbers)
    elif use is None and not name.startswith("numpy.") and not listed_use("named-pins", name):
        pinning.may_pin(frame, node)
