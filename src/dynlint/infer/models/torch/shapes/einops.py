"""The shapes that einops' patterns give."""

from __future__ import annotations

import re

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import constant
from dynlint.infer.models.torch.shapes.algebra import contracted, matched
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result

_AXIS = re.compile(r"\([^()]*\)|[^\s()]+")


def _sides(pattern: object) -> tuple[str, str]:
    if not isinstance(pattern, str) or "->" not in pattern:
        raise Lost
    given, _, wanted = pattern.replace("...", " . ").partition("->")
    return given, wanted


def rearranged(call: Operands) -> Result:
    """Of `rearrange`, `reduce` and `repeat`, and of their layers."""
    given, wanted = map(_AXIS.findall, _sides(call.constant("pattern")))
    if call.is_open:
        raise Lost
    named = {name: each for name, each in call.given.items() if name not in ("input", "pattern")}
    known: dict[str, Dims] = {name: (measures.dim_of(each),) for name, each in named.items()}
    x = call.dims_of(call.need("input"))
    for axis, dims in matched(given, x) if x is not None else ():
        names = axis.strip("()").split()
        missing = [name for name in names if name not in known and not name.isdigit()]
        if axis == ".":
            known[axis] = dims
        elif len(missing) == 1:
            others = [_named(known, name)[0] for name in names if name not in missing]
            known[missing[0]] = (sizes.inferred(dims, others),)
    result: list[Dim] = []
    for axis in wanted:
        dims = tuple(dim for name in axis.strip("()").split() for dim in _named(known, name))
        result += dims if axis == "." else [sizes.product(dims)]
    return tuple(result)


def _named(known: dict[str, Dims], name: str) -> Dims:
    if name == "." and name not in known:
        raise Lost
    return (int(name),) if name.isdecimal() else known.get(name, (sizes.unknown(),))


def einsum(call: Operands) -> Result:
    *operands, pattern = call.items("operands")
    given, wanted = _sides(constant(pattern))
    return contracted(call, [term.split() for term in given.split(",")], operands, wanted.split())


RULES = {
    **{
        f"einops.{name}": (rearranged, ("input", "pattern"))
        for name in (
            "rearrange",
            "repeat",
            "reduce",
            "layers.torch.Rearrange",
            "layers.torch.Reduce",
        )
    },
    "einops.einsum": (einsum, ("*operands",)),
}
