"""Builtins and library calls that make collections or go through them."""

from __future__ import annotations

import ast

from dynlint.infer import calls, containers, operators
from dynlint.infer.domain.events import Branch, Construct
from dynlint.infer.domain.lattice import (
    as_scalar,
    join_all,
    known_bool,
    truth,
    without_none,
)
from dynlint.infer.domain.values import (
    BOOL,
    INT,
    NONE,
    STR,
    UNKNOWN,
    Arguments,
    Const,
    Dict,
    External,
    Partial,
    Seq,
    Slice,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.infer.handlers import Handler, Handlers

HANDLERS = Handlers()
_KEPT_BY_EXTREMES = Trait.NUMPY | Trait.CONSTANT | Trait.SIZE


def _collection(kind: str) -> Handler:
    def collect(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        if not arguments.positional:
            return Seq(kind, ())
        source = without_none(arguments.first)
        if type(source) is Seq:
            return Seq(kind, source.items, source.rest)
        return Seq(kind, (), containers.element_of(frame, source, node))

    return collect


HANDLERS.of("list", "collections.deque")(_collection("list"))


HANDLERS.of("tuple")(_collection("tuple"))


HANDLERS.of("set", "frozenset")(_collection("set"))


HANDLERS.of("iter")(_collection("iterator"))


HANDLERS.of("torch.Size")(_collection("shape"))


@HANDLERS.of("range")
def _range(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("list", (), INT)


@HANDLERS.of("slice")
def _slice(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    given = arguments.positional
    return Slice((*([NONE, *given] if len(given) == 1 else given), NONE, NONE, NONE)[:3])


@HANDLERS.of("enumerate")
def _enumerate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.first, node)
    return Seq("iterator", (), Seq("tuple", [INT, element]))


@HANDLERS.of("zip", "itertools.product", "itertools.zip_longest")
def _zip(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    elements = [containers.element_of(frame, value, node) for value in arguments.positional]
    return Seq("iterator", (), Seq("tuple", elements, arguments.more and UNKNOWN))


@HANDLERS.of("reversed", "itertools.islice", "itertools.cycle")
def _reordered(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("iterator", (), containers.element_of(frame, arguments.first, node))


@HANDLERS.of("itertools.chain")
def _chain(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    elements = [containers.element_of(frame, value, node) for value in arguments.positional]
    return Seq("iterator", (), join_all(elements))


@HANDLERS.of("next")
def _next(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.first, node)
    return join_all([element, *arguments.positional[1:]])


@HANDLERS.of("map")
def _map(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    sources = arguments.positional[1:]
    if len(sources) == 1 and type(only := sources[0]) is Seq and only.rest is None:
        results = [calls.call(frame, arguments.first, Arguments([i]), node) for i in only.items]
        return Seq("iterator", results)
    elements = [containers.element_of(frame, source, node) for source in sources]
    return Seq("iterator", (), calls.call(frame, arguments.first, Arguments(elements), node))


@HANDLERS.of("filter")
def _filter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.get(1) or UNKNOWN, node)
    if tensor := tensor_in(calls.call(frame, arguments.first, Arguments([element]), node)):
        frame.emit(Branch(node, "filter", node, tensor))
    return Seq("iterator", (), without_none(element))


@HANDLERS.of("functools.reduce")
def _reduce(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.get(1) or UNKNOWN, node)
    result = calls.call(frame, arguments.first, Arguments([element, element]), node)
    return element if type(arguments.first) is External else result


@HANDLERS.of("sum")
def _sum(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.first, node)
    return operators.binary(frame, node, ast.Add(), arguments.get(1, "start") or INT, element)


def _truth_of_each(form: str) -> Handler:
    def test(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        if tensor := tensor_in(containers.element_of(frame, arguments.first, node)):
            frame.emit(Branch(node, form, node, tensor))
        source, decisive = arguments.first, form == "any"
        if type(source) is not Seq or source.stored or not source.items:
            return BOOL
        truths = {truth(item) for item in source.items} | ({None} if source.rest else set())
        return known_bool(
            decisive if decisive in truths else None if None in truths else not decisive
        )

    return test


def _ordering(form: str) -> Handler:
    def order(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        several = len(arguments.positional) > 1
        source = Seq("tuple", arguments.positional) if several else arguments.first
        element = containers.element_of(frame, source, node)
        compared = [o.items[0] if type(o) is Seq and o.items else o for o in held_by(source)]
        tensor = next(filter(None, map(tensor_in, compared)), None)
        if key := arguments.keywords.get("key"):
            ranking = calls.call(frame, key, Arguments([element]), node)
            if ranked := tensor_in(ranking):
                frame.emit(Branch(node, form, node, ranked))
            elif scalar_with(ranking, Trait.SIZE):
                frame.emit(
                    Construct(node, "sorted-by-size" if form == "sorted" else "extreme-by-size")
                )
        elif tensor and form == "sorted":
            frame.emit(Branch(node, form, node, tensor))
        elif tensor and tensor is source:
            frame.emit(Branch(node, f"{form}-of-many", node, tensor))
        if form == "sorted":
            return Seq("list", (), element)
        if tensor and not key and type(element) is not Seq:
            return Tensor(frame.origin(node), tensor.dtype, 0, tensor.traits & _KEPT_BY_EXTREMES)
        scalars = [option for option in options_of(element) if as_scalar(option)]
        return (as_scalar(scalars[0]) if scalars and not key else None) or element

    return order


for _kind in ("any", "all"):
    HANDLERS.of(_kind)(_truth_of_each(_kind))


for _kind in ("min", "max", "sorted"):
    HANDLERS.of(_kind)(_ordering(_kind))


@HANDLERS.of("dict", "collections.OrderedDict")
def _dict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = Dict(dict(arguments.keywords), *([STR, UNKNOWN] if arguments.open else []))
    source = arguments.first
    if type(source) is Seq and source.rest is None:
        for pair in source.items:
            made = containers.updated(made, Seq("list", [pair]))
        return made
    return containers.updated(made, source) if arguments.positional else made


@HANDLERS.of("collections.defaultdict", "collections.Counter", "weakref.WeakKeyDictionary")
def _open_dict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    of_lists = getattr(arguments.first, "name", "") == "builtins.list"
    return Dict({}, UNKNOWN, Seq("list", (), UNKNOWN) if of_lists else UNKNOWN)


@HANDLERS.of("collections.namedtuple")
def _namedtuple(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    fields = [constant(field) for field in held_by(arguments.get(1, "field_names") or UNKNOWN)]
    if not all(type(field) is str for field in fields):
        return UNKNOWN
    spelled = Const(" ".join(fields).replace(",", " "))
    return Partial(External("collections.namedtuple()"), Arguments([spelled]))


@HANDLERS.of("collections.namedtuple()")
def _named_fields(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    spelled = constant(arguments.first, "")
    items = [arguments.get(i, name) or UNKNOWN for i, name in enumerate(spelled.split(), 1)]
    return Seq(f"named:{spelled}", items)
