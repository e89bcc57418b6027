"""Shape rules for calls that make a tensor from sizes or from data."""

from __future__ import annotations

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import Seq, Value, tensor_in
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result, is_number, rule

_MAX_RANK = 8


@rule
def filled(call: Operands) -> Result:
    return call.sizes("size")


@rule
def random_ints(call: Operands) -> Result:
    if "size" not in call.given:
        call.given = {"size": call.items("given")[-1]}
    return call.sizes("size")


def _nested(call: Operands, data: Value, depth: int = 0) -> Dims:
    if is_number(data):
        return ()
    if type(data) is not Seq or depth > _MAX_RANK:
        if (dims := call.dims_of(data)) is None or depth:
            raise Lost
        return dims
    first = data.items[0] if data.items else data.rest
    length = sizes.unknown() if data.rest else len(data.items)
    return (length, *(_nested(call, first, depth + 1) if first else ()))


def _force_data(call: Operands, kind: str, data: Value) -> None:
    if number := measures.varying_in(data):
        call.force(kind, measures.dim_of(number))


@rule
def legacy(call: Operands) -> Result:
    """`torch.Tensor(2, 3)` takes sizes, and `torch.Tensor([2, 3])` data."""
    given = call.need("size")
    if type(given) is not Seq or not given.items:
        raise Lost
    first = given.items[0]
    if tensor_in(first) or (type(first) is Seq and first.kind != "shape"):
        _force_data(call, "data", first)
        return _nested(call, first)
    return call.sizes("size")


@rule
def from_data(call: Operands) -> Result:
    if call.name != "tensor":
        _force_data(call, "data" if call.name == "as_tensor" else "new-data", call.need("data"))
    return _nested(call, call.need("data"))


@rule
def arange(call: Operands) -> Result:
    start: Dim
    if call.get("end") is None:
        start, end = 0, call.size("start")
    else:
        start, end = call.size("start", 0), call.size("end")
    step = call.size("step", 1)
    given = [call.given[name] for name in ("start", "end", "step") if name in call.given]
    is_whole = all(getattr(each, "type", "int") == "int" for each in given)
    are_ints = is_whole and not any(isinstance(getattr(e, "value", 0), float) for e in given)
    if are_ints and isinstance(step, int) and step > 0:
        return ((end - start + step - 1) // step,)
    return (sizes.derived(object(), end - start, step, low=0),)


@rule
def vector(call: Operands) -> Result:
    return (call.size("n"),)


@rule
def spaced(call: Operands) -> Result:
    return (call.size("steps"),)


@rule
def eye(call: Operands) -> Result:
    rows = call.size("n")
    return (rows, call.size("m", rows))
