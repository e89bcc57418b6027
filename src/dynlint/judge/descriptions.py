"""Puts a value into words, for a reader who points at the expression that gave it."""

from __future__ import annotations

from dynlint.infer.domain import sizes
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
)

_LONGEST_CONSTANT = 60
_MOST_ITEMS = 4
_REASONS = {
    Why.PLAIN: "`{}` is given when the model is built",
    Why.INPUT: "`{}` is an input whose type nothing shows",
    Why.IMPORT: "`{}` comes from a package that wasn't found",
    Why.NAME: "nothing was seen to define `{}`",
    Why.ATTRIBUTE: "nothing was seen to set `{}`",
    Why.ELEMENT: "`{}` comes from a collection whose contents aren't known",
    Why.UNLISTED: "no table says what `{}` does",
    Why.DECORATOR: "a decorator around `{}` couldn't be followed",
    Why.RAISES: "`{}` raises",
    Why.CYCLE: "`{}` depends on itself",
    Why.LIMIT: "`{}` lies beyond a limit on depth or size",
    Why.SKIPPED: "`{}` is uncompiled code that wasn't followed",
}
_TRAITS = (
    (Trait.UNBACKED, "its size depends on data"),
    (Trait.READ, "read from a tensor"),
    (Trait.SIZE, "computed from a size"),
    (Trait.RANDOM, "random"),
    (Trait.ADDRESS, "a tensor's address"),
    (Trait.SPARSE, "sparse"),
    (Trait.PARAMETER, "a parameter"),
    (Trait.BUFFER, "a buffer"),
    (Trait.GUESSED, "judging by how it is used"),
)


def describe(value: Value) -> str:
    """Nothing for a module or a library's function, which the editor's other tools explain."""
    match value:
        case Tensor():
            return _tensor(value)
        case Scalar():
            kind = {"": "a number or a string", "int": "an int"}.get(value.type, f"a {value.type}")
            size = [] if value.size is None else [_size(value.size)]
            return ", ".join([kind, *_traits(value.traits), *size])
        case Const():
            return f"`{_constant(value)}`"
        case Unknown():
            subject = value.subject or (quote(value.origin[1]) if value.origin else "it")
            reason = _REASONS.get(value.why, "the type of `{}` isn't known")
            return f"unknown: {reason.format(subject)}"
        case OneOf():
            return "; or ".join(dict.fromkeys(filter(None, map(describe, value.options))))
        case Seq():
            return _sequence(value)
        case Dict():
            keys = ", ".join(f"`{key!r}`" for key in list(value.entries)[:_MOST_ITEMS])
            is_all = value.is_closed and len(value.entries) <= _MOST_ITEMS
            return f"a dict with {keys}{'' if is_all else ' and maybe more'}" if keys else "a dict"
        case Instance():
            name = value.cls.name if value.cls else value.external
            return f"{'a module' if value.is_module else 'an object'} of class `{name}`"
        case Class():
            return f"the class `{value.name}`"
        case Function():
            return f"the function `{value.name}`"
        case Wrapped():
            return describe(value.inner)
        case Partial():
            return describe(value.function)
        case External() if value.name.endswith("()"):
            return f"the result of `{value.name}`"
    return ""


def _tensor(tensor: Tensor) -> str:
    noun = "numpy array" if tensor.traits & Trait.NUMPY else "tensor"
    text = f"{'an' if tensor.dtype == 'int' else 'a'} {f'{tensor.dtype} {noun}'.strip()}"
    notes = _traits(tensor.traits)
    if shape := tensor.shape:
        more = [] if shape.rest is None else ["..."]
        text += f" of shape ({', '.join([*map(_axis, shape.dims), *more])})"
        notes += [
            f"axis {place} {_size(dim)}"
            for place, dim in enumerate(shape.dims)
            if sizes.varies(dim)
        ]
    elif tensor.rank is not None:
        text += f" of rank {tensor.rank}"
    return ", ".join([text, *notes])


def _axis(dim: sizes.Dim) -> str:
    if isinstance(dim, int):
        return str(dim)
    return "varying" if sizes.varies(dim) else "fixed" if sizes.is_fixed(dim) else "?"


def _size(dim: sizes.Dim) -> str:
    if sizes.varies(dim):
        return f"varies with {' and '.join(map(str, sorted(sizes.axes_of(dim))))}"
    if isinstance(dim, int):
        return f"always {dim}"
    return "the same on every call" if sizes.is_fixed(dim) else "may vary"


def _traits(traits: int) -> list[str]:
    return [text for trait, text in _TRAITS if traits & trait]


def _constant(constant: Const) -> str:
    if constant.member:
        return f"{constant.member[0].name}.{constant.member[1]}"
    is_huge = isinstance(constant.value, int) and constant.value.bit_length() > 1000
    text = hex(constant.value) if is_huge else repr(constant.value)
    return text if len(text) <= _LONGEST_CONSTANT else f"{text[:_LONGEST_CONSTANT]}..."


def _sequence(sequence: Seq) -> str:
    kind = "tuple" if sequence.fields() else sequence.kind.partition(":")[0]
    text = f"{'an' if kind == 'iterator' else 'a'} {kind}"
    if sequence.is_complete:
        text += f" of {len(sequence.items)}"
    held = [*sequence.items, *filter(None, [sequence.rest])][:_MOST_ITEMS]
    # Not of what these hold in turn, as a list may hold itself.
    flat = [each for each in held if not isinstance(each, (Seq, OneOf))]
    parts = list(dict.fromkeys(filter(None, map(describe, flat))))
    return f"{text}, which holds: {'; '.join(parts)}" if parts else text
