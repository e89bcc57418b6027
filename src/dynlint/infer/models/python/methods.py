"""The methods of lists, tuples, sets and dicts."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Branch, Construct
from dynlint.infer.domain.lattice import join, join_all, known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    INT,
    NONE,
    UNMODELLED,
    UNTRACKED,
    Arguments,
    Const,
    Dict,
    External,
    Seq,
    Value,
    constant,
    tensor_in,
)
from dynlint.infer.eval.expressions import comparisons, conditions, folding, subscripts
from dynlint.infer.eval.objects import containers, hashing, iteration, parameters, protocols
from dynlint.infer.eval.state import raising, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import note
from dynlint.infer.models.python import collections

_SET_ALGEBRA = ("union", "intersection", "difference", "symmetric_difference")
_SET_TESTS = ("issubset", "issuperset", "isdisjoint")
_REORDERS = (
    "insert",
    "appendleft",
    "pop",
    "popleft",
    "remove",
    "discard",
    "reverse",
    "sort",
    "rotate",
)


def _change(frame: Frame, node: ast.AST, old: Seq | Dict, new: Seq | Dict) -> None:
    method = node.func if isinstance(node, ast.Call) else None
    receiver = method.value if isinstance(method, ast.Attribute) else None
    protocols.change(frame, node, receiver, old, new)


def call_protocol(
    frame: Frame, source: Seq | Dict, name: str, arguments: Arguments, node: ast.AST
) -> Value | None:
    """The special methods, as a subclass reaches them."""
    if name == "__getitem__":
        return subscripts.read(frame, node, source, arguments.first)
    if name == "__contains__":
        return comparisons.contains(frame, node, source, arguments.first)
    if name == "__iter__":
        return frame.call(External("builtins.iter"), Arguments([source]), node)
    if name == "__len__":
        return frame.call(External("builtins.len"), Arguments([source]), node)
    if name == "__bool__":
        return known_bool(conditions.test_truth(frame, source, "if", node, node))
    if name == "__setitem__":
        subscripts.write(frame, node, source, arguments.first, arguments.at(1))
    elif name == "__delitem__":
        subscripts.delete(frame, node, source, arguments.first)
    elif name == "clear":
        _change(frame, node, source, source.like(()) if type(source) is Seq else frame.mapping({}))
    else:
        return None
    return NONE


def call_sequence_method(
    frame: Frame, source: Seq, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    first = arguments.first
    if source.stored:
        note(frame, f"{source.kind}.{name}", arguments, node, source)
    if name in ("count", "index", "remove"):
        comparisons.compare_objects(frame, node, source, first)
    if name == "rotate":
        note(frame, "collections.deque().rotate", arguments, node, source)
    if name == "remove" and source.kind == "list":
        frame.emit(Construct(node, "list-remove"))
    if known := call_protocol(frame, source, name, arguments, node) or _of_known_items(
        frame, source, name, arguments, node
    ):
        return known
    if name in ("append", "add"):
        if source.kind == "set":
            hashing.note_key(frame, node, source, first, "write")
        is_many = not source.live and (frame.loops or source.stored)
        added = Seq("list", (), first) if is_many else Seq("list", [first])
        _change(frame, node, source, containers.extended(source, added, source.stored))
    elif name in ("extend", "update"):
        added = iteration.elements(frame, first, node)
        _change(frame, node, source, containers.extended(source, added, source.stored))
    elif name in _REORDERS:
        if name == "sort":
            frame.call(External("builtins.sorted"), arguments.after(source), node)
        picked = containers.any_item(source)
        held = [*source.items, *([source.rest] if source.rest else [])]
        held += arguments.positional[-1:] if name in ("insert", "appendleft") else []
        _change(frame, node, source, Seq(source.kind, (), join_all(held), source.stored))
        return picked if name.startswith("pop") else NONE
    elif name == "numel" and source.kind == "shape":
        return frame.call(External("math.prod"), Arguments([source]), node)
    elif name in ("index", "count"):
        if tensor := tensor_in(first):
            frame.emit(Branch(node, "in", node, tensor))
        return INT
    elif name in _SET_ALGEBRA:
        either = containers.extended(
            source.like((), containers.any_item(source)), iteration.elements(frame, first, node)
        )
        return either
    elif name == "copy":
        return containers.copy_of(source)
    elif name in _SET_TESTS:
        return BOOL
    elif name != "__init__":  # it may have changed in any way
        _change(frame, node, source, source.like((), join(containers.any_item(source), UNTRACKED)))
        return UNMODELLED
    return NONE


def _of_known_items(
    frame: Frame, source: Seq, name: str, given: Arguments, node: ast.AST
) -> Value | None:
    if not source.is_complete:
        return None
    items, first, result = list(source.items), given.first, NONE
    if name in (*_SET_ALGEBRA, *_SET_TESTS):
        others = [iteration.elements(frame, other, node) for other in given.positional]
        return folding.fold(frame, getattr(set, name), [source, *others])
    if name == "_replace":
        pairs = zip(source.fields(), items, strict=False)
        return source.like([given.keywords.get(field, item) for field, item in pairs])
    if name in ("index", "count", "remove", "discard"):
        matches = [comparisons.equal(item, first) for item in items]
        if None in matches or (True not in matches and name in ("index", "remove")):
            return None
        if name in ("index", "count"):
            return Const(getattr(matches, name)(True))
        items = [
            item
            for place, item in enumerate(items)
            if not (True in matches and place == matches.index(True))
        ]
    elif name in ("pop", "popleft"):
        place = 0 if name == "popleft" else constant(first) if given.positional else -1
        if place not in range(-len(items), len(items)):
            return None
        taken = items.pop(place)
        _change(frame, node, source, source.like(items))
        return taken
    elif name == "appendleft" or (name == "insert" and type(constant(first)) is int):
        items.insert(constant(first) if name == "insert" else 0, given.positional[-1])
    elif name == "reverse":
        items.reverse()
    elif name == "sort":
        ordered = frame.call(External("builtins.sorted"), given.after(source), node)
        _change(frame, node, source, iteration.elements(frame, ordered, node))
        return NONE
    else:
        return None
    _change(frame, node, source, source.like(items))
    return result


def call_dict_method(
    frame: Frame, source: Dict, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    key = arguments.first
    if known := call_protocol(frame, source, name, arguments, node):
        return known
    if name in ("get", "pop", "setdefault"):
        hashing.note_key(frame, node, source, key, "write" if name == "setdefault" else "read")
        is_there, default = iteration.has_key(frame, source, key), arguments.get(1, "default")
        if name == "pop" and default is None:
            if is_there is False:
                return raising.fail(frame, "KeyError", node, Why.ELEMENT)
            found = containers.entry(source, key)
        elif default and parameters.is_never_passed(frame, source, key):
            found = default
        else:
            found = containers.entry(source, key, default or NONE)
        hashed = containers.key_of(key, source.live)
        if name == "setdefault":
            _change(frame, node, source, containers.with_entry(source, key, found))
        elif name == "pop" and hashed is not containers.NO_KEY:
            _change(frame, node, source, containers.without_entry(source, hashed))
        return found
    if name in ("update", "__init__"):
        added = collections.entries_of(frame, key, node) if arguments.positional else key
        changed = containers.updated(source, added) if arguments.positional else source
        more = frame.unknown(Why.PLAIN, node) if arguments.open else None
        given = Dict(arguments.keywords, more, more, is_closed=not arguments.open)
        _change(frame, node, source, containers.updated(changed, given))
        return NONE
    if name in ("keys", "values", "items"):
        iteration.has_key(frame, source, UNMODELLED)
        found = containers.view(source, name)
        if name == "keys" and found.live:
            found = Seq("set", found.items, found.rest, live=True)
        return found.made_by(support.kind_made_in(frame, f"dict.{name}"))
    return containers.copy_of(source) if name == "copy" else UNMODELLED
