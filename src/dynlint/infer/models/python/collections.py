"""Builtins and library calls that make collections or go through them."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable

from dynlint.infer.domain import sizes
from dynlint.infer.domain.events import Branch, Construct
from dynlint.infer.domain.lattice import (
    as_scalar,
    join,
    join_all,
    join_optional,
    known_bool,
    without_none,
)
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    INT,
    NONE,
    STR,
    UNTRACKED,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    OneOf,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    held_by,
    items_of,
    options_of,
    scalar_with,
    tensor_in,
    traits_of,
)
from dynlint.infer.eval.expressions import comparisons, conditions, folding, operators
from dynlint.infer.eval.objects import (
    containers,
    generators,
    iteration,
    members,
    protocols,
    records,
)
from dynlint.infer.eval.state import raising, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.infer.models.torch import results

MODEL = LibraryModel()
_FIRST_OF_A_RANGE = 128
_MAX_REPEATS = 16
_KEPT_BY_EXTREMES = Trait.NUMPY | Trait.CONSTANT | Trait.SIZE


def _collection(kind: str) -> Callable[[Frame, Arguments, ast.AST], Seq]:
    def collect(frame: Frame, arguments: Arguments, node: ast.AST) -> Seq:
        if not arguments.positional:
            return frame.sequence(kind, ())
        source = iteration.elements(frame, without_none(arguments.first), node)
        return frame.sequence(kind, source.items, source.rest)

    return collect


MODEL.on("list", "collections.deque")(_collection("list"))
MODEL.on("tuple")(_collection("tuple"))
MODEL.on("set", "frozenset")(_collection("set"))
MODEL.on("torch.Size")(_collection("shape"))


@MODEL.on("iter")
def _iter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    source = arguments.first
    if type(source) is Seq and source.kind == "iterator":
        return source
    made = _collection("iterator")(frame, arguments, node)
    is_recorded = type(source) is Dict or (
        type(source) is Seq and source.kind == "list" and not source.maker
    )
    # Dynamo takes some iterators that were made outside, and refuses others.
    return made if is_recorded or frame.is_traced else made.made_by("unrecorded iterator")


@MODEL.on("collections.deque")
def _bounded_deque(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if (arguments.get(1, "maxlen") or NONE) is NONE:
        return None
    held = iteration.element_of(frame, arguments.first, node) if arguments.positional else UNTRACKED
    made = frame.sequence("list", (), held if arguments.positional else None)
    return made.made_by(support.kind_made_in(frame, "bounded collections.deque"))


@MODEL.on("len")
def _len(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if type(value) is Tensor:
        return containers.item_at(results.shape_of(frame, value, node), 0)
    return iteration.length(frame, value, node)


@MODEL.on("range")
def _range(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    for bound in arguments.positional:
        frame.leave_gap(node, "number", bound)
        if type(bound) is Instance:
            support.leave_unrecorded(frame, node, "number")
    known = not arguments.more and folding.fold(
        frame,
        lambda *bounds: list(range(*bounds)[: folding.MAX_LENGTH + 1]),
        arguments.positional,
    )
    return known or _long_range(frame, arguments) or Seq("list", (), INT)


def _long_range(frame: Frame, arguments: Arguments) -> Seq | None:
    """Its first numbers, and then any number between the others."""
    bounds = [constant(each) for each in arguments.positional]
    if arguments.more or frame.is_traced or set(map(type, bounds)) != {int} or 0 in bounds[2:]:
        return None
    numbers = range(*bounds[:3])
    if not numbers[folding.MAX_LENGTH :] or max(map(abs, bounds)) > folding.MAX_NUMBER:
        return None
    low, high = sorted([numbers[_FIRST_OF_A_RANGE], numbers[-1]])
    rest = Scalar("int", size=sizes.within(low, high))
    return frame.sequence("list", map(Const, numbers[:_FIRST_OF_A_RANGE]), rest)


@MODEL.on("slice")
def _slice(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    given = arguments.positional
    return Slice((*([NONE, *given] if len(given) == 1 else given), NONE, NONE, NONE)[:3])


@MODEL.on("enumerate")
def _enumerate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return generators.hand_on(frame, arguments.first, lambda: _numbered(frame, arguments, node))


def _numbered(frame: Frame, arguments: Arguments, node: ast.AST) -> Seq:
    source, start = (
        frame.strategy.in_order(frame, arguments.first, node),
        arguments.get(1, "start") or Const(0),
    )
    places = (
        Const(constant(start) + n) if type(constant(start)) is int else INT
        for n in itertools.count()
    )
    pairs = [Seq("tuple", pair) for pair in zip(places, source.items, strict=False)]
    return frame.sequence("iterator", pairs, source.rest and Seq("tuple", [INT, source.rest]))


@MODEL.on("zip")
def _zip(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Where one source's length is known, the others are taken to be as long."""
    sources: list[Seq] = []
    for value in arguments.positional:  # a generator is read no further than an earlier source
        shortest = min((len(each.items) for each in sources if each.rest is None), default=None)
        start = value if shortest is None else generators.first(frame, value, shortest, node)
        sources.append(frame.strategy.in_order(frame, start, node))
    more = arguments.more and iteration.element_of(frame, arguments.more, node)
    lengths = [len(source.items) for source in sources if source.rest is None]
    count = min(lengths) if lengths else max((len(each.items) for each in sources), default=0)
    rows = [
        frame.sequence("tuple", [containers.item_at(source, place) for source in sources], more)
        for place in range(count)
    ]
    rest = Seq("tuple", [source.rest or UNTRACKED for source in sources], more)
    is_whole = lengths or not (sources or more)
    return frame.sequence("iterator", rows, None if is_whole else rest)


@MODEL.on("itertools.product", "itertools.zip_longest")
def _combinations(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    elements = [iteration.element_of(frame, value, node) for value in arguments.positional]
    return Seq("iterator", (), Seq("tuple", elements, arguments.more and UNTRACKED))


@MODEL.on("itertools.product")
def _product(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    sources = [frame.strategy.in_order(frame, value, node) for value in arguments.positional]
    times = constant(arguments.keywords.get("repeat", Const(1)))
    if arguments.more or times not in range(_MAX_REPEATS) or any(each.rest for each in sources):
        return None
    sources *= int(times)
    rows = list(
        itertools.islice(itertools.product(*[s.items for s in sources]), folding.MAX_LENGTH)
    )
    is_whole = len(rows) < folding.MAX_LENGTH
    return frame.sequence("iterator", [Seq("tuple", row) for row in rows]) if is_whole else None


@MODEL.on("itertools.repeat")
def _repeat(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    once = frame.sequence("iterator", [arguments.first])
    return operators.binary(frame, node, ast.Mult(), once, arguments.get(1, "times") or INT)


@MODEL.on("reversed", "itertools.islice", "itertools.cycle")
def _reordered(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("iterator", (), iteration.element_of(frame, arguments.first, node))


@MODEL.on("reversed")
def _reversed(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    source = frame.strategy.in_order(frame, arguments.first, node)
    return None if source.rest else frame.sequence("iterator", source.items[::-1])


@MODEL.on("itertools.islice")
def _islice(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    bounds = [constant(bound, "") for bound in arguments.positional[1:4]]
    stop = bounds[-1] if len(bounds) in (1, 2) else None
    start = (
        generators.first(frame, arguments.first, stop, node)
        if type(stop) is int and stop >= 0
        else arguments.first
    )
    source = frame.strategy.in_order(frame, start, node)
    if (
        source.rest
        or not bounds
        or not all(b is None or (type(b) is int and b) or b == 0 for b in bounds[:2])
        or bounds[2:]
    ):
        return None
    return frame.sequence("iterator", source.items[slice(*bounds)])


@MODEL.on("itertools.chain")
def _chain(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    chained = frame.sequence("iterator", ())
    for value in arguments.positional:
        chained = containers.extended(chained, frame.strategy.in_order(frame, value, node))
    if arguments.more:
        more = iteration.element_of(frame, arguments.more, node)
        chained = containers.extended(chained, Seq("list", (), more))
    return chained


@MODEL.on("itertools.chain.from_iterable")
def _flatten(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    parts = frame.strategy.in_order(frame, arguments.first, node)
    return _chain(frame, Arguments(list(parts.items), more=parts.rest), node)


@MODEL.on("next")
def _next(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source = arguments.first
    if type(source) is Unknown and source.kind:
        return protocols.fall_through(frame, "iterate", source, node, "next")
    if own := protocols.call_special(frame, source, "__next__", node):
        return own
    if type(source) is Seq:
        generators.take(frame, source, node, 1, "next")
    if type(source) is Seq and source.live and source.items:
        first = source.items[0]
        protocols.change(frame, node, None, source, source.like(source.items[1:], source.rest))
        return first
    if type(source) is Seq and source.live and source.rest is None:
        return arguments.get(1) or raising.fail(frame, "StopIteration", node, Why.ELEMENT)
    element = (
        containers.any_item(source)
        if type(source) is Seq
        else iteration.element_of(frame, source, node)
    )
    return join_all([element, *arguments.positional[1:]])


@MODEL.on("map")
def _map(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    function, sources = arguments.first, arguments.positional[1:]
    if len(sources) == 1 and type(only := sources[0]) is Seq and only.rest is None:
        rows: Value = frame.sequence("list", [Seq("tuple", [item]) for item in only.items])
    else:
        rows = _zip(frame, Arguments(sources), node)
    assert type(rows) is Seq

    def apply(row: Value) -> Value:
        return frame.call(function, Arguments(list(items_of(row))), node)

    return frame.sequence("iterator", map(apply, rows.items), rows.rest and apply(rows.rest))


@MODEL.on("filter")
def _filter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source, function = frame.strategy.in_order(frame, arguments.at(1), node), arguments.first
    kept: list[Value] = []
    rest: Value | None = None
    for place, element in enumerate([*source.items, *filter(None, [source.rest])]):
        test = element if function is NONE else frame.call(function, Arguments([element]), node)
        answer = conditions.test_truth(frame, test, "filter", node, node)
        if answer and rest is None and place < len(source.items):
            kept.append(element)
        elif answer is not False:
            rest = join_optional(rest, without_none(element))
    return frame.sequence("iterator", kept, rest)


@MODEL.on("functools.reduce")
def _reduce(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    function, source = arguments.first, frame.strategy.in_order(frame, arguments.at(1), node)
    operands = [*arguments.positional[2:3], *source.items]
    if source.rest is None and operands:
        result = operands[0]
        for operand in operands[1:]:
            result = frame.call(function, Arguments([result, operand]), node)
        return result
    element = containers.any_item(source)
    result = frame.call(function, Arguments([element, element]), node)
    return (as_scalar(element) or element) if type(function) is External else result


@MODEL.on("sum")
def _sum(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source = frame.strategy.in_order(frame, arguments.first, node)
    total = arguments.get(1, "start") or (INT if source.rest else Const(0))
    for element in (*source.items, *filter(None, [source.rest])):
        total = operators.binary(frame, node, ast.Add(), total, element)
    if type(total) is Seq and source.rest:
        return total.like((), containers.any_item(total))
    return (source.rest and as_scalar(total)) or total


def _truth_of_each(form: str) -> Handler:
    def test(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        source, decisive = arguments.first, form == "any"
        if type(source) is not Seq or source.stored or not source.items:
            source = frame.strategy.in_order(frame, source, node)
        truths: set[bool | None] = set()
        for item in source.items:
            truths.add(conditions.test_truth(frame, item, form, node, node))
            if decisive in truths:
                return known_bool(decisive)
        if source.rest:  # there may be none of these, so they can't decide it
            answer = conditions.test_truth(frame, source.rest, form, node, node)
            truths.add(None if answer is decisive or not source.live else answer)
        return known_bool(None if None in truths else not decisive)

    return test


def _order_known(
    frame: Frame, form: str, source: Value, given: Arguments, node: ast.AST
) -> Value | None:
    held, key = frame.strategy.in_order(frame, source, node), given.keywords.get("key", NONE)
    if held.rest or type(source) is Tensor:
        return None
    if not held.items:
        return frame.sequence("list", ()) if form == "sorted" else given.keywords.get("default")
    ranks = [
        each if key is NONE else frame.call(key, Arguments([each]), node) for each in held.items
    ]
    backwards = form == "max" or constant(given.keywords.get("reverse")) is True

    def order(*native: object) -> list[int]:
        return sorted(range(len(native)), key=native.__getitem__, reverse=backwards)  # type: ignore[arg-type]

    places = folding.fold(frame, order, ranks)
    if type(places) is not Seq:
        return None
    ordered = [held.items[constant(place)] for place in places.items]
    return frame.sequence("list", ordered) if form == "sorted" else ordered[0]


def _ordering(form: str) -> Handler:
    def order(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        several = len(arguments.positional) > 1
        source = Seq("tuple", arguments.positional) if several else arguments.first
        if known := _order_known(frame, form, source, arguments, node):
            return known
        element = iteration.element_of(frame, source, node)
        compared = [o.items[0] if type(o) is Seq and o.items else o for o in held_by(source)]
        tensor = next(filter(None, map(tensor_in, compared)), None)
        if key := arguments.keywords.get("key"):
            ranking = frame.call(key, Arguments([element]), node)
            frame.leave_gap(node, "truth", ranking)
            if ranked := tensor_in(ranking):
                frame.emit(Branch(node, form, node, ranked))
            elif scalar_with(ranking, Trait.SIZE):
                kind = "sorted-by-size" if form == "sorted" else "extreme-by-size"
                frame.emit(Construct(node, kind))
        elif objects := [each for each in held_by(source) if type(each) is Instance]:
            order = comparisons.compare(frame, node, ast.Lt(), objects[0], objects[-1])
            conditions.test_truth(frame, order, form, node, node)
            if form == "sorted":
                support.check_form(frame, "python", "sorted-objects", node, "call")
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


for _form in ("any", "all"):
    MODEL.on(_form)(_truth_of_each(_form))

for _form in ("min", "max", "sorted"):
    MODEL.on(_form)(_ordering(_form))


@MODEL.on("dict", "collections.OrderedDict", "weakref.WeakKeyDictionary")
def make_dict(frame: Frame, arguments: Arguments, node: ast.AST) -> Dict:
    made = frame.mapping({})
    if arguments.positional:
        made = containers.updated(made, entries_of(frame, arguments.first, node))
    more = frame.unknown(Why.PLAIN, node) if arguments.open else None
    given = Dict(arguments.keywords, more and STR, more, live=True)
    return containers.updated(made, given) if given.entries or more else made


@MODEL.on("collections.Counter")
def _counter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Dict({}, Unknown(Why.PLAIN), INT).made_by(
        support.kind_made_in(frame, "collections.Counter")
    )


def entries_of(frame: Frame, source: Value, node: ast.AST) -> Value:
    """A dict, or pairs, for whatever `dict(...)` and `update` accept."""
    if (
        type(source) is Instance
        and (source.contents or members.special_method(frame, source, "__getitem__"))
        and (not records.is_record(source) or source.contents)
    ):
        return frame.call(frame.attribute(source, "items", node), Arguments(), node)
    options = options_of(source)
    if len(options) > 1 and all(type(option) is Dict for option in options):
        merged = Dict({}, live=True)
        for option in options:
            assert type(option) is Dict
            maybe = containers.copy_of(option)
            assert type(maybe) is Dict
            maybe.maybe = frozenset(maybe.entries)
            merged = containers.updated(merged, maybe)
        return merged
    if type(source) is Unknown:
        protocols.fall_through(frame, "iterate", source, node)
    return iteration.elements(frame, source, node) if type(source) is OneOf else source


@MODEL.on("dict.fromkeys", "builtins.dict.fromkeys", "collections.OrderedDict.fromkeys")
def _from_keys(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    keys, value = frame.strategy.in_order(frame, arguments.first, node), arguments.get(1) or NONE
    pairs = [Seq("tuple", [key, value]) for key in keys.items]
    rest = keys.rest and Seq("tuple", [keys.rest, value])
    return containers.updated(frame.mapping({}), Seq("list", pairs, rest, live=True))


@MODEL.on("collections.defaultdict")
def _defaultdict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = make_dict(frame, arguments.without_first(), node)
    made.factory = arguments.get(0)
    return made


@MODEL.on("itertools.accumulate")
def _accumulate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source = frame.strategy.in_order(frame, arguments.first, node)
    function = arguments.get(1, "func") or External("operator.add")
    totals = [each for each in [arguments.keywords.get("initial", NONE)] if each is not NONE]
    for each in (*source.items, *filter(None, [source.rest])):
        totals.append(frame.call(function, Arguments([totals[-1], each]), node) if totals else each)
    if source.rest is None:
        return frame.sequence("iterator", totals)
    last = frame.call(function, Arguments([totals[-1], source.rest]), node)
    return frame.sequence("iterator", totals[:-1], join(totals[-1], last))


def _is_assigned(frame: Frame, node: ast.AST) -> bool:
    body = ast.walk(frame.function.node) if frame.function else ()
    return any(type(each) is ast.Assign and each.value is node for each in body)


def _selection(form: str) -> Handler:
    def select(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        """Which elements are kept isn't followed, but each test is."""
        data, other = arguments.at(form != "compress"), arguments.at(form == "compress")
        element = iteration.element_of(frame, data, node)
        if form == "compress":
            test = iteration.element_of(frame, other, node)
        else:
            test = element if other is NONE else frame.call(other, Arguments([element]), node)
        if tensor_in(test) and _is_assigned(frame, node):
            support.leave_unrecorded(frame, node)  # it is tested only if and where it is read
        else:
            conditions.test_truth(frame, test, "filter", node, node)
        return frame.sequence("iterator", (), element)

    return select


for _form in ("compress", "dropwhile", "filterfalse", "takewhile"):
    MODEL.on(f"itertools.{_form}")(_selection(_form))


@MODEL.on("itertools.groupby")
def _group(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element, key = (
        iteration.element_of(frame, arguments.first, node),
        arguments.get(1, "key") or NONE,
    )
    label = element if key is NONE else frame.call(key, Arguments([element]), node)
    if tensor_in(label):
        support.check_form(frame, "python", "groupby-of-tensors", node, "call")
    elif not as_scalar(label) or traits_of(label):
        frame.leave_gap(node, "compare", frame.unknown(Why.FORM, node))
    return frame.sequence("iterator", (), Seq("tuple", [label, Seq("iterator", (), element)]))


@MODEL.on("itertools.pairwise")
def _pairwise(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source = frame.strategy.in_order(frame, arguments.first, node)
    pairs = [Seq("tuple", pair) for pair in itertools.pairwise(source.items)]
    rest = source.rest and Seq("tuple", [containers.any_item(source), source.rest])
    return frame.sequence("iterator", pairs, rest)


@MODEL.on("itertools.starmap")
def _starmap(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    def apply(row: Value) -> Value:
        spread = iteration.elements(frame, row, node)
        return frame.call(arguments.first, Arguments([*spread.items], {}, spread.rest), node)

    rows = frame.strategy.in_order(frame, arguments.at(1), node)
    return frame.sequence("iterator", map(apply, rows.items), rows.rest and apply(rows.rest))
