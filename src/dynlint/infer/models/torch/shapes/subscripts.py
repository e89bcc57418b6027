"""The shape of a tensor's subscript."""

from __future__ import annotations

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.pins import RangeGuard
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import NONE, Seq, Slice, Tensor, Value, constant, tensor_in
from dynlint.infer.models.torch.shapes.algebra import broadcast_dims
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result, is_number


def subscript(call: Operands) -> Dims:
    index = call.given["index"]
    is_tuple = type(index) is Seq and index.kind == "tuple"
    if type(index) is Seq and is_tuple and index.rest:
        raise Lost
    parts = list(index.items) if type(index) is Seq and is_tuple else [index]
    left = list(call.x)
    spare = len(left) - sum(_axes_taken(call, part) for part in parts)
    if spare < 0:
        raise IndexError
    kept: list[Dim] = []
    picks: list[tuple[int, Dims]] = []
    for part in parts:
        if part is NONE:
            kept.append(1)
        elif constant(part) is ...:
            kept += [left.pop(0) for _ in range(spare)]
        elif type(part) is Slice:
            length = left.pop(0)
            kept.append(_sliced(length, *part.bounds))
            _guard_slice(call, length, part, kept)
        elif mask := _mask(call, part):
            call.align(mask, tuple(left.pop(0) for _ in mask))
            picks.append((len(kept), (sizes.unknown(),)))
        else:
            length = left.pop(0)
            if is_number(part):
                take_place(call, measures.dim_of(part), length)
            if picked := _picked(call, part):
                picks.append((len(kept), picked))
    if picks:  # Indices that stand apart put their axes first.
        at = picks[0][0] if picks[0][0] == picks[-1][0] else 0
        kept[at:at] = broadcast_dims(call, [dims for _, dims in picks])
    return (*kept, *left)


def assigned(call: Operands) -> Result:
    target = subscript(call)
    call.fit("value", target)
    return target


def take_place(call: Operands, place: Dim, length: Dim) -> None:
    call.take(-place if _is_from_the_end(place) else place + 1, length)


def _mask(call: Operands, part: Value) -> Dims | None:
    return call.dims_of(part) if type(part) is Tensor and part.dtype == "bool" else None


def _axes_taken(call: Operands, part: Value) -> int:
    return 0 if part is NONE or constant(part) is ... else len(_mask(call, part) or [part])


def _guard_slice(call: Operands, length: Dim, part: Slice, kept: list[Dim]) -> None:
    """Torch asks if each bound is within the axis, and later if the result is contiguous."""
    for bound in (measures.dim_of(each) for each in part.bounds[:2] if each is not NONE):
        reach = -bound if _is_from_the_end(bound) else bound
        call.guards.append(RangeGuard("sliced", reach, "<=", length))
        call.guards.append(RangeGuard("sliced", 0, "<=", reach))
    if any(dim != 1 for dim in kept[:-1]):
        call.guards.append(RangeGuard("whole", kept[-1], "==", length))


def _picked(call: Operands, index: Value) -> Dims:
    if is_number(index) and not isinstance(constant(index), bool):
        return ()
    if type(index) is Seq and all(map(is_number, filter(None, (*index.items, index.rest)))):
        if any(isinstance(constant(item), bool) for item in index.items):
            raise Lost
        return (sizes.unknown() if index.rest else len(index.items),)
    tensor, dims = tensor_in(index), call.dims_of(index)
    if tensor is None or dims is None or (tensor.dtype != "int" and dims):
        raise Lost
    return dims


def _sliced(length: Dim, lower: Value, upper: Value, step: Value) -> Dim:
    """A bound that isn't a known number is taken to lie within the axis."""
    stride = 1 if step is NONE else measures.dim_of(step)
    start = 0 if lower is NONE else measures.dim_of(lower)
    stop = length if upper is NONE else measures.dim_of(upper)
    if all(isinstance(each, int) for each in (length, start, stop, stride)) and stride:
        return len(range(length)[start:stop:stride])  # type: ignore[arg-type, index]
    start, stop = (end + length if _is_from_the_end(end) else end for end in (start, stop))
    count = stop - start
    if sizes.is_fixed(count) and count not in (0, 1):
        count = sizes.derived(object(), count, low=0)  # the axis may be shorter
    return count if stride in (0, 1) else (count + stride - 1) // stride


def _is_from_the_end(bound: Dim) -> bool:
    low, high = sizes.bounds(bound)
    return high <= 0 and low < 0
