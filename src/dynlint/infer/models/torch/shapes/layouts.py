"""Shape rules for calls that rearrange, join or cut tensors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import takewhile

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.pins import RangeGuard
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import Seq, tensor_in
from dynlint.infer.models.torch.shapes.operands import (
    Lost,
    Operands,
    Result,
    is_number,
    replaced,
    rule,
)
from dynlint.infer.models.torch.shapes.subscripts import take_place

_MAX_PIECES = 64


def _without(dims: Sequence[Dim], others: Sequence[Dim]) -> Iterable[Dim]:
    return (Counter(dims) - Counter(others)).elements()


def _guard_leading(call: Operands, whole: Dims, wanted: Dims) -> None:
    """In `x.view(2, -1)`, torch asks whether the first axis itself splits in two."""
    before = [*takewhile(lambda dim: isinstance(dim, int), whole)]
    leading = sizes.product(takewhile(lambda dim: isinstance(dim, int) and dim > 0, wanted))
    call.divide(sizes.product(whole[: len(before) + 1]), leading)


def _with_inferred(call: Operands, whole: Dims | None, wanted: Dims) -> Dims:
    others = [dim for dim in wanted if dim != -1]
    if whole and not call.forced and any(map(sizes.varies, (*whole, *wanted))):
        had, given = (sizes.product(_without(a, b)) for a, b in ((whole, others), (others, whole)))
        call.guards.append(RangeGuard("divided", had, "%" if -1 in wanted else "==", given))
        _guard_leading(call, whole, wanted)
    if -1 not in wanted:
        return wanted
    found = sizes.unknown() if whole is None else sizes.inferred(whole, others)
    return replaced(wanted, wanted.index(-1), found)


def _wanted(call: Operands) -> Dims:
    return call.tensor("other") if call.name.endswith("_as") else call.sizes("size")


@rule
def view(call: Operands) -> Result:
    whole, wanted = call.dims_of(call.need("input")), _wanted(call)
    if whole and all(isinstance(dim, int) and dim > 0 for dim in wanted):
        call.force("viewed", sizes.product(whole))
    return _with_inferred(call, whole, wanted)


@rule
def expand(call: Operands) -> Result:
    wanted, x = _wanted(call), call.dims_of(call.need("input"))
    if x is not None and len(x) > len(wanted):
        raise ValueError
    call.align(x or (), wanted)
    return tuple(
        dim if dim != -1 else sizes.unknown() if x is None else x[place]
        for place, dim in enumerate(wanted, -len(wanted))
    )


@rule
def repeat(call: Operands) -> Result:
    times, x = call.sizes("size"), call.x
    if len(x) > len(times) and call.name == "repeat":
        raise ValueError
    spare = len(x) - len(times)
    pairs = zip((1,) * -spare + x, (1,) * spare + times, strict=True)
    return tuple(a * b for a, b in pairs)


@rule
def repeat_interleave(call: Operands) -> Result:
    x, times = call.x, call.size("repeats")
    if call.get("dim") is None:
        return (sizes.product(x) * times,)
    axis = call.axis("dim", len(x))
    return replaced(x, axis, x[axis] * times)


@rule
def flatten(call: Operands) -> Result:
    x = call.x
    first, last = call.axis("start_dim", len(x), 0), call.axis("end_dim", len(x), -1)
    return (*x[:first], sizes.product(x[first : last + 1]), *x[last + 1 :])


@rule
def unflatten(call: Operands) -> Result:
    x = call.x
    axis = call.axis("dim", len(x))
    return replaced(x, axis, *_with_inferred(call, (x[axis],), call.sizes("unflattened_size")))


@rule
def permute(call: Operands) -> Result:
    x, order = call.x, call.axes("size", len(call.x))
    if len(order) != len(x):
        raise ValueError
    return tuple(x[axis] for axis in order)


@rule
def transpose(call: Operands) -> Result:
    x = call.x
    a, b = call.axis("dim0", len(x)), call.axis("dim1", len(x))
    return replaced(replaced(x, a, x[b]), b, x[a])


@rule
def reverse(call: Operands) -> Result:
    if len(call.x) > 2:
        raise ValueError
    return call.x[::-1]


@rule
def move(call: Operands) -> Result:
    x = list(call.x)
    source, destination = call.axis("source", len(x)), call.axis("destination", len(x))
    x.insert(destination, x.pop(source))
    return tuple(x)


@rule
def squeeze(call: Operands) -> Result:
    """An axis that is named is taken to be 1 unless it is known not to be."""
    x = call.x
    if call.get("dim") is None:
        if not all(isinstance(dim, int) or sizes.varies(dim) for dim in x):
            raise Lost
        return tuple(dim for dim in x if dim != 1)
    axes = call.axes("dim", len(x))
    if not any(map(sizes.varies, x)) and not all(isinstance(x[axis], int) for axis in axes):
        raise Lost
    stays = [sizes.varies(dim) or (isinstance(dim, int) and dim != 1) for dim in x]
    return tuple(dim for place, dim in enumerate(x) if stays[place] or place not in axes)


@rule
def unsqueeze(call: Operands) -> Result:
    x = call.x
    axis = call.axis("dim", len(x) + 1)
    return (*x[:axis], 1, *x[axis:])


def agreed(a: Dim, b: Dim) -> Dim:
    """The more telling of two sizes that must be equal."""
    is_better = isinstance(b, int) or not (sizes.is_fixed(a) or sizes.varies(a))
    return b if is_better else a


def _members(call: Operands) -> tuple[Dims, list[Dims | None], bool]:
    """What the tensors share, each one's shape, and whether there may be more.

    How many more is taken to be fixed, since a loop over a varying size is reported by itself.
    """
    given = call.need("tensors")
    if type(given) is not Seq:
        raise Lost
    shapes = [call.dims_of(each) for each in (*given.items, given.rest) if each]
    known = [dims for dims in shapes if dims is not None and dims != (0,)]
    if not known:
        raise Lost
    shared = tuple(reduce(agreed, column) for column in zip(*known, strict=True))
    return shared, [dims for dims in shapes if dims != (0,)], given.rest is not None


def _match_all(call: Operands, shared: Dims, shapes: list[Dims | None], free: int = -1) -> None:
    for dims in filter(None, shapes):
        for place, pair in enumerate(zip(dims, shared, strict=True)):
            if place != free:
                call.match(*pair)


@rule
def cat(call: Operands) -> Result:
    shared, shapes, has_more = _members(call)
    axis = call.axis("dim", len(shared), 0)
    _match_all(call, shared, shapes, axis)
    lengths = [sizes.unknown() if dims is None else dims[axis] for dims in shapes]
    if has_more:
        lengths[-1] *= sizes.fixed()
    return replaced(shared, axis, sum(lengths))


@rule
def stack(call: Operands) -> Result:
    shared, shapes, has_more = _members(call)
    axis = call.axis("dim", len(shared) + 1, 0)
    _match_all(call, shared, shapes)
    return (*shared[:axis], sizes.fixed() if has_more else len(shapes), *shared[axis:])


def _pieces(count: Dim, piece: Dims) -> Result:
    return [piece] * count if isinstance(count, int) and count <= _MAX_PIECES else piece


@rule
def unbind(call: Operands) -> Result:
    x = call.x
    axis = call.axis("dim", len(x), 0)
    call.force("pieces", x[axis])
    return _pieces(x[axis], replaced(x, axis))


def _cut(x: Dims, axis: int, length: Dim) -> Result:
    whole = x[axis]
    if isinstance(whole, int) and isinstance(length, int) and 0 < whole <= _MAX_PIECES * length:
        return [replaced(x, axis, min(length, whole - at)) for at in range(0, whole, length)]
    if length != 0 and whole % length == 0:
        return _pieces(whole // length, replaced(x, axis, length))
    return replaced(x, axis, sizes.derived(object(), length, low=1))


@rule
def chunk(call: Operands) -> Result:
    x, count = call.x, call.size("chunks")
    axis = call.axis("dim", len(x), 0)
    if not is_number(call.need("chunks")) and call.name != "chunk":
        raise Lost
    if call.name == "chunk" and sizes.varies(x[axis]):
        call.force("chunked", x[axis])
        call.divide(x[axis], count)
    if count != 0 and x[axis] % count == 0:
        return _pieces(count, replaced(x, axis, x[axis] // count))
    if isinstance(x[axis], int) and isinstance(count, int) and count and call.name == "chunk":
        return _cut(x, axis, -(-x[axis] // count))
    return _pieces(count, replaced(x, axis, sizes.derived(object(), x[axis], count, low=1)))


@rule
def split(call: Operands) -> Result:
    x, given = call.x, call.need("split_size")
    axis = call.axis("dim", len(x), 0)
    if type(given) is Seq and not given.rest:
        lengths = [measures.dim_of(each) for each in given.items]
        call.match(x[axis], sum(lengths))
        return [replaced(x, axis, length) for length in lengths]
    length = measures.dim_of(given)
    if not is_number(given):
        return replaced(x, axis, sizes.fixed() if sizes.is_fixed(x[axis]) else sizes.unknown())
    if sizes.is_fixed(length):
        is_counted = isinstance(length, int) and length > 0
        call.force("pieces", (x[axis] + length - 1) // length if is_counted else x[axis])
    return _cut(x, axis, length)


@rule
def select(call: Operands) -> Result:
    x = call.x
    axis = call.axis("dim", len(x))
    take_place(call, call.size("index"), x[axis])
    return replaced(x, axis)


@rule
def narrow(call: Operands) -> Result:
    axis, start = call.axis("dim", len(call.x), -1), call.given.get("start")
    call.take(call.size("length") + (measures.dim_of(start) if start else 0), call.x[axis])
    return replaced(call.x, axis, call.size("length"))


@rule
def index_select(call: Operands) -> Result:
    index = call.dims_of(call.need("index"))
    length = sizes.unknown() if index is None else sizes.product(index)
    return replaced(call.x, call.axis("dim", len(call.x)), length)


def _take_index(call: Operands, name: str, is_indexed: bool) -> None:
    """An operand must be as large as the index, on each axis but the one that is indexed."""
    dims, index = (call.dims_of(call.given.get(each)) for each in (name, "index"))
    with call.checking(dims or index or ()):
        free = call.axis("dim", len(dims or ())) if is_indexed else None
        for axis, pair in enumerate(zip(index or (), dims or (), strict=True)):
            if axis != free:
                call.take(*pair)


@rule
def gather(call: Operands) -> Result:
    _take_index(call, "input", is_indexed=True)
    return call.tensor("index")


@rule
def scatter(call: Operands) -> Result:
    _take_index(call, "input", is_indexed=True)
    if tensor_in(call.given.get("src")):
        _take_index(call, "src", is_indexed=False)
    return call.x


@rule
def index_add(call: Operands) -> Result:
    x = call.x
    with call.checking(x):
        count = sizes.product(call.tensor("index"))
        call.fit("source", replaced(x, call.axis("dim", len(x)), count))
    return x


@rule
def halve(call: Operands) -> Result:
    axis = call.axis("dim", len(call.x), -1)
    call.divide(call.x[axis], 2)
    return replaced(call.x, axis, call.x[axis] // 2)


@rule
def diagonal(call: Operands) -> Result:
    x = call.x
    a, b = call.axis("dim1", len(x), 0), call.axis("dim2", len(x), 1)
    if call.constant("offset"):
        raise Lost
    return (*(dim for n, dim in enumerate(x) if n not in (a, b)), sizes.smallest(x[a], x[b]))


@rule
def diag(call: Operands) -> Result:
    x = call.x
    if call.constant("diagonal"):
        raise Lost
    if len(x) == 1:
        return x * 2
    rows, columns = x
    return (sizes.smallest(rows, columns),)


@rule
def meshgrid(call: Operands) -> Result:
    given = call.items("tensors")
    if not all(map(tensor_in, given)):
        raise Lost
    shapes = [call.dims_of(each) for each in given]
    grid = [sizes.unknown() if dims is None else sizes.product(dims) for dims in shapes]
    if call.constant("indexing") == "xy":
        grid[:2] = grid[1::-1]
    return [tuple(grid)] * len(grid)


@rule
def as_complex(call: Operands) -> Result:
    return call.x[:-1]


@rule
def as_real(call: Operands) -> Result:
    return (*call.x, 2)


@rule
def unknown(call: Operands) -> Result:
    raise Lost
