"""Shape rules for arithmetic, reductions and products."""

from __future__ import annotations

from functools import reduce as fold
from itertools import zip_longest

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import Trait, Value, constant, tensor_in
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result, is_plain, rule

_SELDOM_BROADCAST_FURTHER = 3
_OPERANDS = (
    *("input", "other", "third", "mask", "exponent", "condition"),
    *("end", "tensor1", "tensor2", "min", "max", "src"),
)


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


def broadcast_dims(call: Operands, shapes: list[Dims]) -> Dims:
    result = fold(together, shapes)
    for dims in shapes:
        call.align(dims, result)
    return result


def broadcast_all(call: Operands, values: list[Value]) -> Dims:
    tensors = [value for value in values if not is_plain(value)]
    shapes = [call.dims_of(value) for value in tensors]
    if all(dims is None for dims in shapes):
        raise Lost
    result = broadcast_dims(call, [dims for dims in shapes if dims is not None])
    for tensor in (tensor_in(v) for v, dims in zip(tensors, shapes, strict=True) if dims is None):
        call.doubted += result[::-1][: tensor.rank if tensor else None]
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
def doubted(call: Operands) -> Result:
    call.doubted += call.x
    return call.x


@rule
def into(call: Operands) -> Result:
    """The other operands broadcast to the input's shape."""
    x = call.x
    for name in _OPERANDS[1:]:
        call.fit(name, x)
    return x


@rule
def broadcast(call: Operands) -> Result:
    if call.name.endswith("_"):
        return into(call)
    return broadcast_all(call, [call.given[name] for name in _OPERANDS if name in call.given])


@rule
def reduce(call: Operands) -> Result:
    keeps = call.constant("keepdim", False)
    if call.get("dim") is None and not keeps:
        call.read.append(call.get("input"))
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
    both = broadcast_dims(call, [call.x, call.tensor("other")])
    axis = call.axis("dim", len(both), 1)
    return both[:axis] + both[axis + 1 :]


def _is_reduced(call: Operands) -> bool:
    if call.get("reduce") or call.get("size_average"):
        raise Lost
    return bool(call.constant("reduction", "mean") != "none")


@rule
def loss(call: Operands) -> Result:
    x = call.dims_of(call.given.get("input")) or ()
    for name in ("target", "weight", "pos_weight"):
        call.fit(name, x)
    return () if _is_reduced(call) else call.x


@rule
def class_loss(call: Operands) -> Result:
    x, target = (call.dims_of(call.given.get(name)) or () for name in ("input", "target"))
    call.fit("target", x if len(x) == len(target) else x[:1] + x[2:])
    return () if _is_reduced(call) else call.x[:1] + call.x[2:]


@rule
def matmul(call: Operands) -> Result:
    a, b = call.x, call.dims_of(call.need("other"))
    if b is None:
        other = tensor_in(call.need("other"))
        is_state = other is not None and other.traits & Trait.STATE
        if len(a) < 2 or (call.name not in ("mm", "bmm") and not any(map(sizes.varies, a))):
            raise Lost
        call.doubted += a[-1:] if is_state else a
        return (*a[:-1], sizes.fixed() if is_state else sizes.unknown())
    rank = {"mm": 2, "addmm": 2, "bmm": 3, "baddbmm": 3}.get(call.name)
    if not a or not b or (rank and (len(a), len(b)) != (rank, rank)):
        raise ValueError
    call.match(a[-1], b[-2:][0])
    if len(a) == 1 or len(b) == 1:
        return a[:-1] if len(b) == 1 else (*b[:-2], b[-1])
    result = (*broadcast_dims(call, [a[:-2], b[:-2]]), a[-2], b[-1])
    call.fit("bias", result)
    return result


@rule
def outer(call: Operands) -> Result:
    [a], [b] = call.x, call.tensor("other")
    return (a, b)


@rule
def distances(call: Operands) -> Result:
    a, b = call.x, call.tensor("other")
    call.match(a[-1], b[-1])
    if constant(call.given.get("p"), 2) == 2:  # torch picks its method by the number of rows
        call.doubted += (a[-2], b[-2])
    return (*broadcast_dims(call, [a[:-2], b[:-2]]), a[-2], b[-2])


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
                found[name] = broadcast_dims(call, [found.get(name, ()), part])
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
        call.match(call.x[-1], weight[-1] if weight else sizes.unknown())
        call.fit("bias", weight[:1] if weight else ())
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
