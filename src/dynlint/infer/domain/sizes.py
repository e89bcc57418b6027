"""Sizes as polynomials over the axes of the inputs. There is no solver, only bounds.

A `Dim` is an int or a `Size`, and both take `+ - * // %`. Only an exact run follows them.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

_MAX_TERMS = 12
_MAX_DEPTH = 24


class Atom(NamedTuple):
    """An axis, a setting, or an operation that no polynomial expresses."""

    what: Hashable
    low: float = 0
    high: float = math.inf
    axes: frozenset[str] = frozenset()
    """The varying axes that it depends on, such as "axis 0 of `x`"."""
    is_known: bool = True
    """False if it may vary too, for all that is known."""
    depth: int = 0


_Term = frozenset[tuple[Atom, int]]
"""Atoms and their powers."""
_ONE: _Term = frozenset()


class Size:
    __slots__ = ("_hash", "terms")

    def __init__(self, terms: dict[_Term, int]) -> None:
        self.terms = terms
        self._hash = hash(frozenset(terms.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Size) and self.terms == other.terms

    def __repr__(self) -> str:
        return f"<varies with {', '.join(sorted(axes_of(self)))}>" if varies(self) else "<a size>"

    def __add__(self, other: Dim) -> Dim:
        terms = Counter(self.terms)
        terms.update(_terms(other))
        return _made(terms, self, other)

    def __mul__(self, other: Dim) -> Dim:
        terms: Counter[_Term] = Counter()
        for left, a in self.terms.items():
            for right, b in _terms(other).items():
                powers = Counter(dict(left)) + Counter(dict(right))
                terms[frozenset(powers.items())] += a * b
        return _made(terms, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Dim:
        return self * -1

    def __sub__(self, other: Dim) -> Dim:
        return self + -other

    def __rsub__(self, other: Dim) -> Dim:
        return -self + other

    def __floordiv__(self, other: Dim) -> Dim:
        return _quotient(self, other)

    def __rfloordiv__(self, other: Dim) -> Dim:
        return _quotient(other, self)

    def __mod__(self, other: Dim) -> Dim:
        return _remainder(self, other)

    def __rmod__(self, other: Dim) -> Dim:
        return _remainder(other, self)


Dim = int | Size


def _terms(dim: Dim) -> dict[_Term, int]:
    return dim.terms if isinstance(dim, Size) else {_ONE: dim}


def _atoms(dim: Dim) -> list[Atom]:
    return [atom for term in _terms(dim) for atom, _ in term]


def _of(atom: Atom) -> Size:
    return Size({frozenset([(atom, 1)]): 1})


def _made(terms: dict[_Term, int], *sources: Dim) -> Dim:
    terms = {term: factor for term, factor in terms.items() if factor}
    if terms.keys() <= {_ONE}:
        return terms.get(_ONE, 0)
    return Size(terms) if len(terms) <= _MAX_TERMS else derived(object(), *sources)


def varying(name: str, low: int = 2, high: float = math.inf) -> Size:
    """Tracing takes 0 and 1 for special cases, so a varying size is at least 2."""
    return _of(Atom(name, low, high, frozenset([name])))


def fixed(what: Hashable = None, low: float = 1) -> Size:
    """The same on every call, though its value isn't known. Equal for equal `what`."""
    return _of(Atom(what or object(), low))


def unknown() -> Size:
    return _of(Atom(object(), is_known=False))


def derived(how: Hashable, *operands: Dim, low: float = -math.inf, high: float = math.inf) -> Size:
    """Some function of `operands`. Equal for equal `how` and operands."""
    atoms = [atom for operand in operands for atom in _atoms(operand)]
    depth = 1 + max((atom.depth for atom in atoms), default=0)
    what = (how, *operands) if depth < _MAX_DEPTH else object()
    axes = frozenset().union(*(atom.axes for atom in atoms))
    return _of(Atom(what, low, high, axes, all(a.is_known for a in atoms), depth % _MAX_DEPTH))


def axes_of(dim: Dim) -> frozenset[str]:
    return frozenset().union(*(atom.axes for atom in _atoms(dim)))


def varies(dim: Dim | None) -> bool:
    return isinstance(dim, Size) and any(atom.axes for atom in _atoms(dim))


def is_fixed(dim: Dim) -> bool:
    return all(atom.is_known and not atom.axes for atom in _atoms(dim))


def bounds(dim: Dim) -> tuple[float, float]:
    least = most = 0.0
    for term, factor in _terms(dim).items():
        low = high = float(factor)
        for atom, power in term:
            for _ in range(power):
                ends = [a * b if a and b else 0 for a in (low, high) for b in (atom.low, atom.high)]
                low, high = min(ends), max(ends)
        least, most = least + low, most + high
    return least, most


def _divided(dim: Dim, divisor: Dim) -> tuple[Dim, Dim]:
    """The terms that a divisor of one term goes into, divided by it, and the others."""
    if dim == divisor:
        return 1, 0
    if len(_terms(divisor)) != 1 or divisor == 0:
        return 0, dim
    [(wanted, unit)] = _terms(divisor).items()
    whole: dict[_Term, int] = {}
    left: dict[_Term, int] = {}
    for term, factor in _terms(dim).items():
        powers = Counter(dict(term))
        powers.subtract(dict(wanted))
        if factor % unit or min(powers.values(), default=0) < 0:
            left[term] = factor
        else:
            whole[frozenset((+powers).items())] = factor // unit
    return _made(whole, dim, divisor), _made(left, dim, divisor)


def _quotient(dim: Dim, divisor: Dim) -> Dim:
    whole, left = _divided(dim, divisor)
    if left == 0 or (isinstance(left, int) and isinstance(divisor, int) and divisor):
        return whole + (left and left // divisor)
    (low, high), (least, most) = bounds(left), bounds(divisor)
    if low < 0 or least < 1:
        return whole + derived("//", left, divisor)
    top = high if high == math.inf else high // least
    return whole + derived("//", left, divisor, low=low // most, high=top)


def _remainder(dim: Dim, divisor: Dim) -> Dim:
    left = _divided(dim, divisor)[1]
    if left == 0 or (isinstance(left, int) and isinstance(divisor, int) and divisor):
        return left and left % divisor
    return derived("%", left, divisor, low=0, high=bounds(divisor)[1] - 1)


def smallest(a: Dim, b: Dim) -> Dim:
    low, high = bounds(a - b)
    if high <= 0 or low >= 0:
        return a if high <= 0 else b
    ends = bounds(a), bounds(b)
    return derived(
        ("min", frozenset([a, b])),
        *sorted((a, b), key=hash),
        low=min(e[0] for e in ends),
        high=min(e[1] for e in ends),
    )


def largest(a: Dim, b: Dim) -> Dim:
    return -smallest(-a, -b)


def product(dims: Iterable[Dim]) -> Dim:
    total: Dim = 1
    for dim in dims:
        total = total * dim
    return total


def either(a: Dim, b: Dim) -> Dim:
    """What it is on one path or the other. It varies only if it does on both."""
    if a == b:
        return a
    low = min(bounds(a)[0], bounds(b)[0])
    return derived("either", a, b, low=low) if varies(a) == varies(b) else unknown()


class Shape(NamedTuple):
    dims: tuple[Dim, ...]
    rest: Dim | None = None
    """If the rank isn't known: there may be more axes, which are fixed if this is."""

    @property
    def rank(self) -> int | None:
        return len(self.dims) if self.rest is None else None

    def with_rank(self, rank: int) -> Shape | None:
        """Once a use shows the rank. None if it can't have that one."""
        if rank < len(self.dims) or (self.rest is None and rank != len(self.dims)):
            return None
        return Shape(tuple(map(self.at, range(rank))))

    def at(self, axis: int) -> Dim:
        """Three or more known axes are taken for all, as whoever named them saw the tensor."""
        count = len(self.dims)
        if 0 <= axis < count or (0 < -axis <= count and (self.rest is None or count > 2)):
            return self.dims[axis]
        is_further = axis >= 0 or (
            all(map(is_fixed, self.dims[1:])) and (axis == -1 or not any(map(varies, self.dims)))
        )
        if self.rest is None or not is_further:
            return unknown()
        return derived(("axis", axis), self.rest, low=1)


def either_shape(a: Shape | None, b: Shape | None) -> Shape | None:
    if a is None or b is None or a == b:
        return a and b
    dims = tuple(map(either, a.dims, b.dims))
    if len(a.dims) != len(b.dims):
        return Shape(dims[:1], unknown())
    if a.rest is None or b.rest is None:
        return Shape(dims, a.rest if b.rest is None else b.rest)
    return Shape(dims, either(a.rest, b.rest))
