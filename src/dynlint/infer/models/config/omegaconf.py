"""OmegaConf. A config is a place in a tree, whose interpolations are resolved at each read."""

from __future__ import annotations

import ast
import copy
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from dynlint.infer.domain.lattice import join_all, known_bool
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Seq,
    Slice,
    Unknown,
    Value,
    attributes_of,
    constant,
    lost_with,
    options_of,
    unknown_in,
)
from dynlint.infer.eval.expressions import comparisons, subscripts
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import describing
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object
from dynlint.infer.models.python import types
from dynlint.infer.models.system import paths, plain_data
from dynlint.launch import data as data_files
from dynlint.launch import outcomes
from dynlint.launch.configs import interpolation, structured, trees
from dynlint.launch.configs.interpolation import Resolvers
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.semantic.syntax import last_word

MODEL = LibraryModel(unread=["omegaconf"], concrete_only=True)
DICT, LIST, _API = "omegaconf.DictConfig", "omegaconf.ListConfig", "omegaconf.OmegaConf"
_DELETED = object()
_ROOT, _PATH, _TREE = "its root", "its path", "its tree"


@dataclass(frozen=True, eq=False)
class _Tree:
    """One state of a config. A change makes another, so that the heap can follow branches."""

    data: object
    resolvers: Resolvers


@dataclass
class _Registered:
    resolvers: dict[str, Callable[..., object]] = field(default_factory=dict)


def resolvers_of(frame: Frame) -> Resolvers:
    return Resolvers(
        plain_data.context_of(frame).variables, custom=frame.state.of(_Registered).resolvers
    )


def make(frame: Frame, data: object, node: ast.AST, resolvers: Resolvers | None = None) -> Value:
    return _view(frame, _new_root(data, resolvers or resolvers_of(frame)), (), data, node)


def _new_root(data: object, resolvers: Resolvers) -> Instance:
    root = Instance(None, "", None, False)
    root.attributes[_TREE] = Const(_Tree(data, resolvers))
    return root


def _in_place_of(frame: Frame, config: Value, data: object, node: ast.AST) -> Value:
    """A new config under the same parent, so that its interpolations still reach the root."""
    _, path, states = _place(config)
    whole = reduce(_either, [_with(tree.data, path, data) for tree in states])
    return _view(frame, _new_root(whole, states[0].resolvers), path, data, node)


def _view(frame: Frame, root: Value, path: Sequence[object], data: object, node: ast.AST) -> Value:
    if not isinstance(data, (dict, list)):
        return plain_data.to_value(frame, data, node)
    made = modelled_object(frame, DICT if isinstance(data, dict) else LIST, node)
    made.attributes.update({_ROOT: root, _PATH: Const(tuple(path))})
    return made


def is_config(value: Value) -> bool:
    return type(value) is Instance and value.external in (DICT, LIST)


def _place(config: Value) -> tuple[Instance, tuple[object, ...], list[_Tree]]:
    """Its root, its path, and the tree on each path through the program."""
    root = attributes_of(config)[_ROOT]
    assert type(root) is Instance
    return (
        root,
        constant(attributes_of(config)[_PATH]),
        [constant(each) for each in options_of(root.attributes[_TREE]) if type(each) is Const],
    )


def _data(config: Value, resolves: bool) -> object:
    _, path, states = _place(config)

    def read(tree: _Tree) -> object:
        if resolves:
            return interpolation.resolve(tree.data, path, tree.resolvers)
        found = interpolation.lookup(tree.data, path, tree.resolvers)
        return found.value if found else outcomes.Unknown("this part of the config was deleted")

    return reduce(_either, map(read, states))


def _either(one: object, other: object) -> object:
    if isinstance(one, dict) and isinstance(other, dict):
        merged = copy.copy(one)
        merged.update(
            {key: _either(one[key], held) if key in one else held for key, held in other.items()}
        )
        return merged
    return (
        one
        if one is other or one == other
        else outcomes.Unknown("the program may change this setting")
    )


def as_plain(frame: Frame, value: Value, resolves: bool = True) -> object:
    """The data of a config, a container, a dataclass or a single value."""
    if is_config(value):
        return _data(value, resolves)
    if (
        type(value) is Dict
        and value.is_complete
        and not any(type(each) is Dict for each in value.entries.values())
    ):
        return {
            key: _data(held, resolves) if is_config(held) else plain_data.to_plain(held)
            for key, held in value.entries.items()
        }
    return plain_data.to_plain(value)


def as_node(frame: Frame, value: Value, node: ast.AST) -> object:
    cls = value.cls if type(value) is Instance else value
    if type(cls) is Class and any(each.is_record for each in cls.mro):
        return structured.structured(describing.Describer(frame, node).record(value))
    return as_plain(frame, value, resolves=False)


def _whole(frame: Frame, value: Value, node: ast.AST) -> object:
    data = as_node(frame, value, node)
    if not isinstance(data, (dict, list, tuple)):
        reason = value.origin[2] if type(value) is Unknown and value.origin else ""
        raise NotUnderstood(reason or f"what `{quote(node)}` is given isn't known")
    return data


def _call(*names: str, traces: bool = False) -> Callable[[Handler], Handler]:
    """What OmegaConf would refuse, or what isn't understood, gives an unknown value."""

    def register(handler: Handler) -> Handler:
        def handle(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
            try:
                return handler(frame, given, node)
            except (Refused, NotUnderstood) as error:
                return plain_data.unsettled(frame, node, error)

        return MODEL.on(*names, traces=traces)(handle)

    return register


def _methods(*names: str) -> list[str]:
    return [f"{cls}().{name}" for cls in (DICT, LIST) for name in names]


def read(
    frame: Frame, config: Value, keys: Sequence[object], node: ast.AST, default: Value | None = None
) -> Value | None:
    root, path, states = _place(config)
    values = []
    for tree in states:
        found = interpolation.lookup(tree.data, (*path, *keys), tree.resolvers)
        if found and found.path is None:
            values.append(make(frame, found.value, node))
        elif found:
            values.append(_view(frame, root, found.path or (), found.value, node))
        elif default:
            values.append(default)
    if len(values) > 1 and all(map(is_config, values)):
        return values[0]
    return join_all(values) if values else None


def _change(
    frame: Frame, config: Value, change: Callable[[_Tree, tuple[object, ...]], object]
) -> None:
    root, path, states = _place(config)

    def changed(tree: _Tree) -> object:
        try:
            return change(tree, path)
        except (Refused, NotUnderstood) as error:
            return _with(tree.data, path, outcomes.Unknown(str(error)))

    data = reduce(_either, map(changed, states))
    frame.state.heap.set(root, _TREE, Const(_Tree(data, states[0].resolvers)))


def _with(data: Any, path: Sequence[object], value: object) -> object:
    """A copy of the tree with a value at the path. `_DELETED` takes the key away."""
    if not path:
        return value
    if not isinstance(data, (dict, list)):
        return data
    made: Any = copy.copy(data)
    key = interpolation.key_in(data, path[0])
    if value is _DELETED and len(path) == 1:
        if key is not None:
            del made[key]
    elif key is not None or isinstance(data, dict):
        made[path[0] if key is None else key] = _with(
            data[key] if key is not None else {}, path[1:], value
        )
    return made


def _key_of(value: Value) -> object:
    if type(value) is not Const:
        raise NotUnderstood("a config is read or changed by a key that isn't known")
    return value.value


@_call(*_methods("__getattr__", "__getitem__"), traces=True)
def _get(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if type(index := given.at(1)) is Slice:
        return subscripts.read(frame, node, _items(frame, given.first, node), index)
    found = read(frame, given.first, [_key_of(index)], node)
    return found or raising.fail(
        frame, "KeyError" if isinstance(node, ast.Subscript) else "AttributeError", node, Why.PLAIN
    )


@_call(f"{DICT}().get", traces=True)
def _get_or_default(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    return read(
        frame, given.first, [_key_of(given.at(1))], node, given.get(2, "default_value") or NONE
    )


@_call(f"{_API}.select")
def _select(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    keys = str(_key_of(given.at(1, "key"))).split(".")
    return (
        read(frame, given.first, keys, node, given.keywords.get("default", NONE))
        if is_config(given.first)
        else lost_with(given.first)
    )


@MODEL.on(*_methods("__setattr__", "__setitem__"))
def _set(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    value = as_node(frame, given.at(2), node)
    _change(
        frame,
        given.first,
        lambda tree, path: _with(tree.data, (*path, _key_of(given.at(1))), value),
    )
    return NONE


@_call(f"{DICT}().pop", *_methods("__delitem__", "__delattr__"))
def _pop(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    found = read(frame, given.first, [_key_of(given.at(1))], node, given.get(2) or NONE) or NONE
    taken = make(frame, _data(found, True), node) if is_config(found) else found
    _change(
        frame,
        given.first,
        lambda tree, path: _with(tree.data, (*path, _key_of(given.at(1))), _DELETED),
    )
    return taken


def _keys(config: Value) -> list[object]:
    data = _data(config, False)
    if not isinstance(data, (dict, list)):
        raise NotUnderstood(
            data.reason if isinstance(data, outcomes.Unknown) else "the config was replaced"
        )
    return list(data) if isinstance(data, dict) else [*range(len(data))]


def _items(frame: Frame, config: Value, node: ast.AST) -> Seq:
    return frame.sequence(
        "list", [read(frame, config, [key], node) or NONE for key in _keys(config)]
    )


@_call(f"{DICT}().keys", f"{DICT}().__iter__")
def _key_list(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.sequence("list", map(containers.from_key, _keys(given.first)))


@_call(f"{DICT}().values", f"{LIST}().__iter__", traces=True)
def _values(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return _items(frame, given.first, node)


@_call(f"{DICT}().items")
def _pairs(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    pairs = zip(
        map(containers.from_key, _keys(given.first)),
        _items(frame, given.first, node).items,
        strict=True,
    )
    return frame.sequence("list", [Seq("tuple", pair) for pair in pairs])


@_call(*_methods("__len__"), traces=True)
def _length(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Const(len(_keys(given.first)))


@_call(*_methods("__contains__"), traces=True)
def _contains(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    listed = _key_list if isinstance(_data(given.first, False), dict) else _values
    return comparisons.contains(frame, node, listed(frame, given, node) or UNMODELLED, given.at(1))


@_call(*_methods("copy"))
def _copy(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return _in_place_of(frame, given.first, _data(given.first, False), node)


@_call(f"{_API}.create", f"{_API}.structured", DICT, LIST)
def _create(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    source = given.get(0, "obj") or frame.mapping({})
    if type(constant(source)) is str:
        return make(
            frame,
            trees.as_tree(data_files.parse(constant(source), "yaml", "the text"), "the text"),
            node,
        )
    return make(frame, trees.copied(_whole(frame, source, node)), node)


@_call(f"{_API}.load")
def _load(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    named = attributes_of(given.first).get("name", given.first)
    if (path := paths.text_of(named)) is None:
        return unknown_in(named) or plain_data.unsettled(frame, node, "the file's name isn't known")
    return make(frame, trees.load(path, plain_data.context_of(frame)), node)


@_call(f"{_API}.from_cli", f"{_API}.from_dotlist")
def _from_words(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    words = plain_data.words_of(frame, given.get(0, "args_list"))
    return make(frame, trees.with_dotlist({}, words, resolvers_of(frame)), node)


@MODEL.on(f"{_API}.merge", f"{_API}.unsafe_merge")
def _merge(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def merged() -> Value:
        parts = [
            _whole(frame, each, node) for each in (*given.positional, *filter(None, [given.more]))
        ]
        if not is_config(given.first):
            return make(frame, trees.merge(parts, resolvers_of(frame)), node)
        data = trees.merge(parts, _place(given.first)[2][0].resolvers)
        return _in_place_of(frame, given.first, data, node)

    return plain_data.parsed(frame, node, merged)


@MODEL.on(*_methods("merge_with", "update"), *_methods("merge_with_dotlist", "merge_with_cli"))
def _merge_with(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    method = last_word(node.func) if isinstance(node, ast.Call) else "merge_with"

    def merged(tree: _Tree, path: tuple[object, ...]) -> object:
        own = _data(given.first, False)
        if method.startswith("merge_with_"):
            new = trees.with_dotlist(own, plain_data.words_of(frame, given.get(1)), tree.resolvers)
        else:
            others = [
                *(_whole(frame, each, node) for each in given.positional[1:]),
                plain_data.to_plain(Dict(given.keywords, live=True)),
            ]
            is_shallow = method == "update" and isinstance(own, dict)
            new = (
                reduce(operator.or_, others, own)
                if is_shallow
                else trees.merge([own, *others], tree.resolvers)
            )
        return _with(tree.data, path, new)

    _change(frame, given.first, merged)
    return NONE


@MODEL.on(f"{_API}.update")
def _update(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def updated(tree: _Tree, path: tuple[object, ...]) -> object:
        key, value = (
            str(_key_of(given.at(1, "key"))),
            as_node(frame, given.get(2, "value") or NONE, node),
        )
        merges = given.keywords.get("merge") is not FALSE
        return _with(
            tree.data,
            path,
            trees.update(_data(given.first, False), key, value, tree.resolvers, merges=merges),
        )

    if is_config(given.first):
        _change(frame, given.first, updated)
    return NONE


@MODEL.on(f"{_API}.resolve")
def _resolve(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if is_config(given.first):
        _change(
            frame, given.first, lambda tree, path: _with(tree.data, path, _data(given.first, True))
        )
    return NONE


@_call(f"{_API}.to_container")
def _to_container(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    resolves = given.keywords.get("resolve") is TRUE
    return plain_data.to_value(frame, as_plain(frame, given.first, resolves), node)


@_call(f"{_API}.to_object")
def _to_object(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    version = frame.state.resolver.installed_version("omegaconf") or ""
    built = structured.to_object(
        as_plain(frame, given.first), not version.startswith(("2.1", "2.2", "2.3"))
    )
    return plain_data.to_value(frame, built, node)


@MODEL.on_any(lambda name: name in (f"{_API}.is_config", f"{_API}.is_dict", f"{_API}.is_list"))
def _is_kind(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    wanted = {"is_dict": [DICT], "is_list": [LIST]}.get(
        callee.name.rpartition(".")[2], [DICT, LIST]
    )
    return known_bool(types.is_instance(frame, given.first, Seq("tuple", map(External, wanted))))


@MODEL.on(f"{_API}.register_new_resolver", f"{_API}.register_resolver")
def _register(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def resolve(*values: object) -> object:
        passed = Arguments([plain_data.to_value(frame, each, node) for each in values])
        return plain_data.to_plain(frame.call(given.at(1, "resolver"), passed, node))

    frame.state.of(_Registered).resolvers[str(constant(given.at(0, "name")))] = resolve
    return NONE


@MODEL.on("omegaconf.open_dict", "omegaconf.read_write", "omegaconf.flag_override")
def _unlocked(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Seq("iterator", [given.first])


@MODEL.on_value("omegaconf.MISSING")
def _missing(frame: Frame, node: ast.AST) -> Value:
    return Const("???")


@MODEL.on("omegaconf.II")
def _interpolation(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Const(f"${{{constant(given.first)}}}") if type(given.first) is Const else STR
