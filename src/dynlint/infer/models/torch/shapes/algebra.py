"""Shape rules for arithmetic, reductions, products and the layers that are made of them."""

from __future__ import annotations

from functools import reduce as fold
from itertools import zip_longest

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import Trait, Value, tensor_in
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result, is_plain, rule

_SELDOM_BROADCAST_FURTHER = 3


def joint(a: Dim, b: Dim) -> Dim:
    """Two sizes that broadcast, so one of them is 1 or they are equal."""
    if a == b or a == 1 or b == 1:
        return b if a == 1 else a
    if isinstance(a, int) or isinstance(b, int):
        return a if isinstance(a, int) else b
    if sizes.varies(a) or sizes.varies(b):
        return a if sizes.varies(a) else b
    return sizes.largest(a, b)


def together(a: Dims, b: Dims) -> Dims:
    pairs = zip_longest(reversed(a), reversed(b), fillvalue=1)
    return tuple(joint(*pair) for pair in pairs)[::-1]


def broadcast_all(call: Operands, values: list[Value]) -> Dims:
    tensors = [value for value in values if not is_plain(value)]
    shapes = [call.dims_of(value) for value in tensors]
    if all(dims is None for dims in shapes):
        raise Lost
    known = [dims for dims in shapes if dims is not None]
    result = fold(together, known)
    for dims in known:
        for pair in zip(dims[::-1], result[::-1], strict=False):
            call.match(*pair)
    for tensor in (tensor_in(v) for v, dims in zip(tensors, shapes, strict=True) if dims is None):
        if tensor and tensor.traits & Trait.UNBACKED:
            raise Lost
        if tensor and tensor.rank is not None:
            result = together(result, tuple(sizes.unknown() for _ in range(tensor.rank)))
        elif len(result) < _SELDOM_BROADCAST_FURTHER or not any(map(sizes.varies, result)):
            raise Lost
        elif not (tensor and tensor.traits & Trait.STATE):
            result = tuple(joint(dim, sizes.unknown()) for dim in result)
        else:
            result = tuple(joint(dim, sizes.fixed()) for dim in result)
    return result


@rule
def same(call: Operands) -> Result:
    return call.x


@rule
def broadcast(call: Operands) -> Result:
    if call.name.endswith("_"):
        return call.x
    names = ("input", "other", "third", "mask", "exponent")
    return broadcast_all(call, [call.given[name] for name in names if name in call.given])


@rule
def reduce(call: Operands) -> Result:
    keeps = call.constant("keepdim", False)
    if call.get("dim") is None and not keeps:
        return ()
    x = call.x
    axes = call.axes("dim", len(x)) if call.get("dim") else range(len(x))
    return tuple(1 if n in axes else dim for n, dim in enumerate(x) if keeps or n not in axes)


@rule
def extreme(call: Operands) -> Result:
    other = call.given.get("other") or call.get("dim")
    if other and tensor_in(other):
        return broadcast_all(call, [call.need("input"), other])
    return reduce(call)


@rule
def similarity(call: Operands) -> Result:
    both = together(call.x, call.tensor("other"))
    axis = call.axis("dim", len(both), 1)
    return both[:axis] + both[axis + 1 :]


def _is_reduced(call: Operands) -> bool:
    if call.get("reduce") or call.get("size_average"):
        raise Lost
    return bool(call.constant("reduction", "mean") != "none")


def _match_batches(call: Operands) -> None:
    ours, theirs = (call.dims_of(call.given.get(name)) for name in ("input", "target"))
    if ours and theirs and len(ours) - len(theirs) in (0, 1):
        call.match(ours[0], theirs[0])


@rule
def loss(call: Operands) -> Result:
    _match_batches(call)
    return () if _is_reduced(call) else call.x


@rule
def class_loss(call: Operands) -> Result:
    _match_batches(call)
    return () if _is_reduced(call) else call.x[:1] + call.x[2:]


@rule
def matmul(call: Operands) -> Result:
    a, b = call.x, call.dims_of(call.need("other"))
    if b is None:
        other = tensor_in(call.need("other"))
        is_state = other is not None and other.traits & Trait.STATE
        if len(a) < 2 or (call.name not in ("mm", "bmm") and not any(map(sizes.varies, a))):
            raise Lost
        return (*a[:-1], sizes.fixed() if is_state else sizes.unknown())
    rank = {"mm": 2, "addmm": 2, "bmm": 3, "baddbmm": 3}.get(call.name)
    if not a or not b or (rank and (len(a), len(b)) != (rank, rank)):
        raise ValueError
    call.match(a[-1], b[-2:][0])
    if len(a) == 1 or len(b) == 1:
        return a[:-1] if len(b) == 1 else (*b[:-2], b[-1])
    return (*together(a[:-2], b[:-2]), a[-2], b[-1])


@rule
def outer(call: Operands) -> Result:
    [a], [b] = call.x, call.tensor("other")
    return (a, b)


@rule
def distances(call: Operands) -> Result:
    a, b = call.x, call.tensor("other")
    return (*together(a[:-2], b[:-2]), a[-2], b[-2])


@rule
def einsum(call: Operands) -> Result:
    equation = call.constant("equation")
    if not isinstance(equation, str) or "->" not in equation:
        raise Lost
    given, _, wanted = equation.replace(" ", "").replace("...", ".").partition("->")
    terms = [list(term) for term in given.split(",")]
    return contracted(call, terms, call.items("operands"), list(wanted))


def contracted(
    call: Operands, terms: list[list[str]], operands: list[Value], wanted: list[str]
) -> Dims:
    """Each term names the axes of an operand, with "." for any number of them."""
    found: dict[str, Dims] = {}
    for term, operand in zip(terms, operands, strict=True):
        if (dims := call.dims_of(operand)) is not None:
            for name, part in matched(term, dims):
                for pair in zip(found.get(name, ()), part, strict=False) if name != "." else ():
                    call.match(*pair)
                found[name] = together(found.get(name, ()), part)
    if "." in wanted and "." not in found:
        raise Lost
    return tuple(dim for name in wanted for dim in found.get(name, [sizes.unknown()]))


def matched(names: list[str], dims: Dims) -> list[tuple[str, Dims]]:
    spare = len(dims) - len(names)
    if spare < -1 or (spare and "." not in names):
        raise ValueError
    left = iter(dims)
    counts = [spare + 1 if name == "." else 1 for name in names]
    return [
        (name, tuple(next(left) for _ in range(count)))
        for name, count in zip(names, counts, strict=True)
    ]


def setting(call: Operands, name: str) -> Dim:
    """A layer's own size, which is fixed whatever it is."""
    dim = measures.dim_of(call.given.get(name))
    return dim if sizes.is_fixed(dim) else sizes.fixed()


@rule
def linear(call: Operands) -> Result:
    if "weight" in call.given:
        weight = call.dims_of(call.need("weight"))
        return (*call.x[:-1], weight[0] if weight else sizes.unknown())
    call.force("layer", call.x[-1])
    return (*call.x[:-1], setting(call, "out_features"))


@rule
def embedding(call: Operands) -> Result:
    width = call.tensor("weight")[1] if call.name.islower() else setting(call, "embedding_dim")
    return (*call.x, width)


@rule
def one_hot(call: Operands) -> Result:
    count = call.size("num_classes", -1)
    return (*call.x, sizes.unknown() if count == -1 else count)


@rule
def attention(call: Operands) -> Result:
    value = call.dims_of(call.get("value"))
    return (*call.x[:-1], value[-1] if value else sizes.unknown())


@rule
def multihead(call: Operands) -> Result:
    if len(call.x) not in (2, 3):
        raise ValueError
    call.force("layer", call.x[-1])
    return [call.x, None]


@rule
def recurrent(call: Operands) -> Result:
    x = call.x
    if len(x) not in (2, 3):
        raise ValueError
    is_batch_first = call.constant("batch_first", False) and len(x) == 3
    call.force("layer", x[-1])
    call.force("steps", x[1 if is_batch_first else 0])
    if call.constant("proj_size"):
        raise Lost
    both = call.given.get("bidirectional")
    ways = 1 + measures.dim_of(both) if both else 1
    width, batch = setting(call, "hidden_size"), x[:-1][0 if is_batch_first else 1 :][:1]
    return [(*x[:-1], width * ways), (setting(call, "num_layers") * ways, *batch, width)]


@rule
def cell(call: Operands) -> Result:
    if len(call.x) > 2:
        raise ValueError
    state = (*call.x[:-1], setting(call, "hidden_size"))
    return [state, state] if call.name == "LSTMCell" else state
