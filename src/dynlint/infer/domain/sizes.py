"""Sizes as polynomials over the axes of the inputs.

When an input's size is a symbol, each size that is computed from it is kept as a polynomial whose
variables are `Atom`s. That is enough to tell whether a size varies, whether two are equal, and
what one comes to for a given call. There is no solver, only bounds. A `Dim` is an int or a `Size`,
and both take `+ - * // %`. Only a concrete run follows them.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar, cast

_T = TypeVar("_T")
_MAX_TERMS = 12
_MAX_DEPTH = 24
_MAX_SPELLED_DEPTH = 3
_MAX_SPELLED = 70
_MAX_EXPONENT = 1024
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_FUNCTIONS: dict[str, Callable[..., object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda a, b: float(a) ** b,
    "&": operator.and_,
    "|": operator.or_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "between": operator.pos,
    "min": min,
    "max": max,
    "int": int,
    "round": round,
    "math.ceil": math.ceil,
    "math.floor": math.floor,
    "math.trunc": math.trunc,
    "sqrt": math.sqrt,
    "log2": math.log2,
    "cos": math.cos,
    "sin": math.sin,
}


class Atom(NamedTuple):
    """An axis, a setting, or an operation that no polynomial expresses."""

    what: Hashable
    low: float = 0
    high: float = math.inf
    axes: frozenset[Axis] = frozenset()
    """The varying axes that it depends on."""
    is_known: bool = True
    """False if it may vary too, for all that is known."""
    depth: int = 0
    is_relative: bool = False
    """The atom divides or compares the sizes of two inputs, which may well vary together."""


_Term = frozenset[tuple[Atom, int]]
"""Atoms and their powers."""
_ONE: _Term = frozenset()


class Size:
    __slots__ = ("_hash", "is_axis", "terms")

    def __init__(self, terms: dict[_Term, int], is_axis: bool = False) -> None:
        self.terms = terms
        self.is_axis = is_axis
        """It is a tensor's own size, which tracing takes to be at least 2 if it varies."""
        self._hash = hash(frozenset(terms.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Size) and self.terms == other.terms

    def __repr__(self) -> str:
        return f"<{spelled(self) or 'a size'}>"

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


class Axis(NamedTuple):
    """An axis of an input, or with no `place` an input that is itself a number."""

    input: str
    """As code would name it."""
    place: int | None = None

    def __str__(self) -> str:
        return f"`{self.input}`" if self.place is None else f"axis {self.place} of `{self.input}`"


def varying(axis: Axis, low: float = 2, high: float = math.inf) -> Size:
    """Tracing takes sizes of 0 and 1 for special cases, so a varying size is at least 2."""
    return _of(
        Atom(axis, -math.inf if axis.place is None else max(low, 2), high, frozenset([axis]))
    )


def evaluated(dim: Dim, hints: Mapping[Axis, float]) -> float | None:
    """What a size comes to when each axis has the value given, if that is known."""
    total: float = 0
    for term, factor in _terms(dim).items():
        part: float = factor
        for atom, power in term:
            if (value := _evaluated_atom(atom, hints)) is None:
                return None
            part *= value**power
        total += part
    return total


def _evaluated_atom(atom: Atom, hints: Mapping[Axis, float]) -> float | None:
    match atom.what:
        case _ if atom.low == atom.high:
            return atom.low
        case Axis():
            return hints.get(atom.what)
        case ("float", float(number)):
            return number
        case (str(how), *operands) if how in _FUNCTIONS:
            values = [evaluated(cast("Dim", each), hints) for each in operands]
            is_huge = how in ("**", "<<") and abs(values[-1] or 0) > _MAX_EXPONENT
            try:
                result = None if is_huge or None in values else _FUNCTIONS[how](*values)
            except (ArithmeticError, TypeError, ValueError):
                return None
            return result if isinstance(result, (int, float)) else None
    return None


def is_atom(dim: Dim) -> bool:
    return any(dim == _of(atom) for atom in _atoms(dim))


def as_axis(dim: Dim) -> Dim:
    return Size(dim.terms, is_axis=True) if isinstance(dim, Size) else dim


def substituted(dim: Dim, value_of: Callable[[Atom], Dim]) -> Dim:
    total: Dim = 0
    for term, factor in _terms(dim).items():
        total += product([factor, *(value_of(atom) for atom, n in term for _ in range(n))])
    return total


def fixed(what: Hashable = None, low: float = 1) -> Size:
    """The same on every call, though its value isn't known. Equal for equal `what`."""
    return _of(Atom(what or object(), low))


def within(low: float, high: float) -> Size:
    """Some number in a range, which is no symbol to a tracer."""
    return _of(Atom(object(), low, high))


def unknown() -> Size:
    return _of(Atom(object(), is_known=False))


def derived(how: Hashable, *operands: Dim, low: float = -math.inf, high: float = math.inf) -> Size:
    """Some function of `operands`. Equal for equal `how` and operands."""
    atoms = [atom for operand in operands for atom in _atoms(operand)]
    depth = 1 + max((atom.depth for atom in atoms), default=0)
    what = (how, *operands) if depth < _MAX_DEPTH else object()
    axes = frozenset().union(*(atom.axes for atom in atoms))
    is_known = all(atom.is_known for atom in atoms)
    is_relative = all(atom.is_relative for atom in atoms if atom.axes)
    return _of(Atom(what, low, high, axes, is_known, depth % _MAX_DEPTH, is_relative))


def between(a: Dim, b: Dim, result: Dim) -> Dim:
    """Marks `result`, a ratio or comparison of `a` and `b`, if they are sizes of two inputs."""
    mine, theirs = ({axis.input for axis in axes_of(each)} for each in (a, b))
    if not mine or not theirs or mine == theirs or not varies(result):
        return result
    low, high = bounds(result)
    [atom] = _atoms(derived("between", result, low=low, high=high))
    return _of(atom._replace(is_relative=True))


def is_equality(test: Dim, answer: bool) -> bool:
    """Whether a comparison with this answer says that a size has one fixed value."""
    match [atom.what for atom in _atoms(test)]:
        case [("==" | "!=" as how, int() | Size() as a, int() | Size() as b)]:
            is_plain = all(isinstance(atom.what, Axis) for atom in _atoms(a - b))
            return (how == "==") is answer and is_plain and len(axes_of(a - b)) == 1
    return False


def is_linear(dim: Dim) -> bool:
    """Whether it is a sum of multiples of axes, and a number."""
    is_flat = all(sum(power for _, power in term) <= 1 for term in _terms(dim))
    return is_flat and all(isinstance(atom.what, Axis) for atom in _atoms(dim))


def comparison_in(test: Dim) -> tuple[str, Dim, Dim] | None:
    """The operator and the operands, if `test` is a comparison of sizes."""
    match [atom.what for atom in _atoms(test)]:
        case [("between", Size() as inner)]:
            return comparison_in(inner)
        case [(str(how), int() | Size() as a, int() | Size() as b)] if how in _COMPARISONS:
            return how, a, b
    return None


def is_relative(dim: Dim) -> bool:
    return all(atom.is_relative for atom in _atoms(dim) if atom.axes)


def axes_of(dim: Dim) -> frozenset[Axis]:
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
    if isinstance(dim, Size) and dim.is_axis:
        least = max(least, 2 if varies(dim) else 1)
    return least, most


def bounds_of_difference(a: Dim, b: Dim) -> tuple[float, float]:
    (low, high), (least, most), ends = bounds(a), bounds(b), bounds(a - b)
    return max(ends[0], low - most), min(ends[1], high - least)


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
        return whole + derived("//", left, divisor, low=min(low, 0) if least >= 0 else -math.inf)
    top = high if high == math.inf else high // least
    return whole + derived("//", left, divisor, low=low // most, high=top)


def _remainder(dim: Dim, divisor: Dim) -> Dim:
    left = _divided(dim, divisor)[1]
    if left == 0 or (isinstance(left, int) and isinstance(divisor, int) and divisor):
        return left and left % divisor
    if bounds(divisor)[0] < 0:
        return derived("%", left, divisor)
    return derived("%", left, divisor, low=0, high=bounds(divisor)[1] - 1)


def smallest(a: Dim, b: Dim) -> Dim:
    low, high = bounds_of_difference(a, b)
    if high <= 0 or low >= 0:
        return a if high <= 0 else b
    least, most = map(min, bounds(a), bounds(b))
    return derived("min", a, b, low=least, high=most)


def largest(a: Dim, b: Dim) -> Dim:
    low, high = bounds_of_difference(a, b)
    if high <= 0 or low >= 0:
        return b if high <= 0 else a
    least, most = map(max, bounds(a), bounds(b))
    return derived("max", a, b, low=least, high=most)


def product(dims: Iterable[Dim]) -> Dim:
    total: Dim = 1
    for dim in dims:
        total = total * dim
    return total


def either(a: Dim, b: Dim) -> Dim:
    """A size that is `a` on one path and `b` on another. It varies only if both do."""
    if a == b:
        return a
    if varies(a) != varies(b):
        return unknown()
    return derived(object(), a, b, low=min(bounds(a)[0], bounds(b)[0]))


def inferred(whole: Sequence[Dim], given: Sequence[Dim]) -> Dim:
    """The size that a -1 stands for, when `whole` is viewed as it and `given`."""
    left, divisors = list(whole), []
    for dim in given:
        if dim in left:
            left.remove(dim)
        else:
            divisors.append(dim)
    total, unmatched = product(left), []
    for dim in divisors:
        if total % dim == 0 if dim != 0 else False:
            total //= dim
        else:
            unmatched.append(dim)
    # What varies on both sides may well cancel, in a way that only a solver would see.
    divisor = product(unmatched)
    return total // divisor if is_fixed(divisor) and divisor != 0 else unknown()


def spelled(dim: Dim) -> str:
    """As Python, if that is short and holds only axes and numbers."""
    if any(atom.depth > _MAX_SPELLED_DEPTH for atom in _atoms(dim)):
        return ""
    terms = []
    for term, factor in _terms(dim).items():
        parts = sorted(_spelled_atom(atom) for atom, power in term for _ in range(power))
        if "" in parts:
            return ""
        if len(parts) + (abs(factor) != 1) > 1 or factor < 0:
            parts = [f"({part})" if " " in part else part for part in parts]
        text = " * ".join([str(abs(factor))] * (abs(factor) != 1 or not parts) + parts)
        terms.append((not term, factor < 0, text))
    text = "".join(f" {'-' if minus else '+'} {text}" for _, minus, text in sorted(terms))
    text = text[3:] if text[1] == "+" else f"-{text[3:]}"
    return text if len(text) <= _MAX_SPELLED else ""


def _spelled_atom(atom: Atom) -> str:
    match atom.what:
        case Axis(name, place):
            return name if place is None else f"{name}.shape[{place}]"
        case ("between", Size() as inner):
            return spelled(inner)
        case (str(how), int() | Size() as a, int() | Size() as b) if spelled(a) and spelled(b):
            if how in ("min", "max"):
                return f"{how}({spelled(a)}, {spelled(b)})"
            left, right = (f"({text})" if " " in text else text for text in map(spelled, (a, b)))
            return f"{left} {how} {right}"
    return ""


Dims = tuple[Dim, ...]
Ways = tuple[tuple[int, Dims], ...]


class Shape(NamedTuple):
    """A tensor's sizes.

    Naming the axes that vary doesn't tell an input's rank, so a shape may be followed for each
    rank that the inputs could have, until an operation rules that rank out.
    """

    dims: Dims
    rest: Dim | None = None
    """If the rank isn't known: there may be more axes, which are fixed if this is."""
    ways: Ways = ()
    """The sizes for each rank that the inputs may still have, likeliest first."""

    @property
    def rank(self) -> int | None:
        return len(self.dims) if self.rest is None else None

    def under(self, rank: int) -> Dims:
        """The sizes if the inputs have this rank, or else the likeliest ones."""
        return dict(self.ways).get(rank, self.ways[0][1]) if self.ways else self.dims

    def with_rank(self, rank: int) -> Shape:
        """The shape, once a use has shown the tensor's rank."""
        ways = tuple(way for way in self.ways if len(way[1]) == rank)
        if ways or self.rank == rank:
            return of_ways(ways) if ways else self
        return Shape(tuple(unknown() for _ in range(rank)))

    def at(self, axis: int) -> Dim:
        ways = tuple(
            way for way in self.ways or [(0, self.dims)] if -len(way[1]) <= axis < len(way[1])
        )
        found = [dims[axis] for dims in likely(ways, self.rest is None)]
        return either(found[0], found[-1]) if found else unknown()

    def mapped(self, change: Callable[[Dims], Dims]) -> Shape:
        ways = tuple((rank, change(dims)) for rank, dims in self.ways)
        return of_ways(ways, self.rest is None) if ways else Shape(change(self.dims))


def likely(ways: Sequence[tuple[int, _T]], is_taken: bool) -> list[_T]:
    """The outcome for the lowest rank, or for ranks 2 and 3, which are equally common."""
    return [each for _, each in ways[: 2 if ways and ways[0][0] == 2 and not is_taken else 1]]


def of_ways(ways: Ways, is_taken: bool = False) -> Shape:
    """What the ranks agree on; or with `is_taken`, the first rank's sizes until it is ruled out."""
    believed = likely(ways, is_taken)
    count = min(len(dims) for _, dims in ways)
    if is_taken:
        return Shape(ways[0][1], None, ways)
    dims = tuple(map(either, believed[0][:count], believed[-1]))
    if all(len(each) == count for _, each in ways):
        return Shape(dims, None, ways)
    is_rest_fixed = all(is_fixed(dim) for each in believed for dim in each[count:])
    return Shape(dims, fixed() if is_rest_fixed else unknown(), ways)


def either_shape(a: Shape | None, b: Shape | None) -> Shape | None:
    if a is None or b is None or a == b:
        return a and b
    ranks = [rank for rank, _ in a.ways or b.ways if not b.ways or rank in dict(b.ways)]
    if not ranks:
        is_alike = a.rest is None and a.rank == b.rank
        return Shape(tuple(map(either, a.dims, b.dims))) if is_alike else None
    pairs = [(rank, a.under(rank), b.under(rank)) for rank in ranks]
    ways = tuple((rank, tuple(map(either, x, y))) for rank, x, y in pairs if len(x) == len(y))
    is_taken = a.rest is None and b.rest is None
    if not ways or (is_taken and a.rank != b.rank):
        return None
    return of_ways(ways, is_taken)
