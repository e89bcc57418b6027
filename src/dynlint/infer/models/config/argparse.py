"""argparse and `HfArgumentParser`. Calls are recorded, and replayed when the program parses."""

from __future__ import annotations

import argparse
import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.values import (
    NONE,
    TRUE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Instance,
    Seq,
    Value,
    attributes_of,
    constant,
    held_by,
    items_of,
    name_of,
)
from dynlint.infer.eval.objects import containers, iteration, members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import describing
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object
from dynlint.infer.models.system import paths, plain_data
from dynlint.launch.annotations import Record
from dynlint.launch.data import Format
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.launch.parsers import argparse as replay
from dynlint.launch.parsers import hf

MODEL = LibraryModel(concrete_only=True)
_PARSER = "argparse.ArgumentParser"
_HF_PARSER = "transformers.HfArgumentParser"
_PLACE, _RECORDS = "its place among the calls", "its dataclasses"
_RECORDED = (
    "add_argument",
    "add_argument_group",
    "add_mutually_exclusive_group",
    "add_subparsers",
    "add_parser",
    "set_defaults",
)
_WORDING = (
    "help",
    "description",
    "epilog",
    "usage",
    "metavar",
    "formatter_class",
    "prog",
    "title",
    "version",
)
_BUILT_IN: dict[str, object] = {
    **{f"builtins.{each.__name__}": each for each in (int, float, str, bool)},
    **{
        f"argparse.{name}": getattr(argparse, name)
        for name in (
            "BooleanOptionalAction",
            "SUPPRESS",
            "REMAINDER",
            "OPTIONAL",
            "ZERO_OR_MORE",
            "ONE_OR_MORE",
        )
    },
    "pathlib.Path": PurePosixPath,
}


@dataclass
class _Parsers:
    calls: list[replay.Call] = field(default_factory=list)
    is_whole: bool = True
    """False once an option may have been added whose name isn't known."""


@MODEL.on_inherited
def _private(frame: Frame, parser: Instance | Class, name: str, node: ast.AST) -> None:
    """Code that reaches into a parser, as by `_actions`, can add and change options unseen."""
    if _PLACE in parser.attributes and name.startswith("_") and not name.endswith("__"):
        frame.state.of(_Parsers).is_whole = False


def _are_all_options_known(frame: Frame) -> bool:
    return frame.state.of(_Parsers).is_whole and _PARSER not in frame.state.heap.exposed_kinds


def _parsed(frame: Frame, node: ast.AST, parse: Callable[[], Value]) -> Value:
    """A parser with options that weren't seen may accept what the replay refuses."""

    def parse_or_doubt() -> Value:
        try:
            return parse()
        except Refused:
            if _are_all_options_known(frame):
                raise
            raise NotUnderstood("some of the parser's options aren't known") from None

    return plain_data.parsed(frame, node, parse_or_doubt)


def _record(
    frame: Frame, receiver: Value | None, method: str, given: Arguments, node: ast.AST
) -> int:
    parsers = frame.state.of(_Parsers)
    keywords = {
        name: _keyword(frame, name, value, node)
        for name, value in given.keywords.items()
        if name not in _WORDING or method == "set_defaults"
    }
    if type(action := given.keywords.get("action")) is Class:
        keywords["action"] = replay.CustomAction(partial(_run_action, frame, action, node))
    spellings = (
        [constant(each) for each in given.positional]
        if method in ("add_argument", "add_parser")
        else []
    )
    if None in spellings or given.more or given.open:
        parsers.is_whole = False
        method, spellings, keywords = "add_argument_group", [], {}
    place = None if receiver is None else _place_of(receiver)
    parsers.calls.append(replay.Call(place, method, spellings, keywords))
    return len(parsers.calls) - 1


def _place_of(parser: Value) -> int:
    return int(constant(attributes_of(parser).get(_PLACE), 0))


def _keyword(frame: Frame, name: str, value: Value, node: ast.AST) -> object:
    if name == "parents":
        return [_place_of(each) for each in items_of(value)]
    if name_of(value) in _BUILT_IN:
        return _BUILT_IN[name_of(value)]
    if name == "choices":
        listed = iteration.elements(frame, value, node)
        is_known = listed.is_complete and all(
            type(each) is Const and not each.member for each in listed.items
        )
        return [*map(constant, listed.items)] if is_known else None
    if name == "type" and value is not NONE:
        return lambda text: plain_data.to_plain(frame.call(value, Arguments([Const(text)]), node))
    return plain_data.to_plain(value)


def _run_action(
    frame: Frame,
    cls: Class,
    node: ast.AST,
    action: argparse.Action,
    values: dict[str, Any],
    given: Any,
    option: str | None,
) -> None:
    own = frame.library.instantiate(frame, cls, frame.origin(node))
    attributes_of(own).update(
        {
            name: plain_data.to_value(frame, held, node)
            for name, held in vars(action).items()
            if name in ("dest", "const", "default", "option_strings")
        }
    )
    space = _namespace(frame, values, node)
    passed = [
        own,
        NONE,
        space,
        plain_data.to_value(frame, given, node),
        containers.from_key(option),
    ]
    frame.call(members.member(frame, cls.mro, "__call__") or UNMODELLED, Arguments(passed), node)
    values.update({name: plain_data.to_plain(held) for name, held in space.attributes.items()})


def _namespace(frame: Frame, values: Mapping[str, object], node: ast.AST) -> Instance:
    made = Instance(None, "argparse.Namespace", frame.origin(node), False)
    made.attributes.update(
        {name: plain_data.to_value(frame, held, node) for name, held in values.items()}
    )
    return made


@MODEL.on(_PARSER)
def _parser(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = modelled_object(frame, _PARSER, node)
    _initialise(frame, arguments.after(made), node)
    return made


@MODEL.on(f"{_PARSER}().__init__")
def _initialise(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if type(parser := arguments.first) is Instance:
        parser.is_exact_class = False
        parser.attributes[_PLACE] = Const(
            _record(frame, None, "ArgumentParser", Arguments([], arguments.keywords), node)
        )
    return NONE


def _recorder(method: str) -> Handler:
    def record(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        made = modelled_object(frame, _PARSER, node)
        made.attributes[_PLACE] = Const(
            _record(frame, arguments.first, method, arguments.without_first(), node)
        )
        made.is_exact_class = False
        return made

    return record


for _method in _RECORDED:
    MODEL.on(f"{_PARSER}().{_method}")(_recorder(_method))


def _parse(
    frame: Frame, given: Arguments, node: ast.AST, allows_extra: bool, is_intermixed: bool
) -> Value:
    parsers, start = frame.state.of(_Parsers), given.get(2, "namespace") or NONE
    parser = given.first
    is_whole = _are_all_options_known(frame)
    values, extra = replay.parse(
        parsers.calls,
        _place_of(parser),
        plain_data.words_of(frame, given.get(1, "args")),
        plain_data.context_of(frame),
        allows_extra=allows_extra or not is_whole,
        is_intermixed=is_intermixed,
        namespace={name: plain_data.to_plain(held) for name, held in attributes_of(start).items()},
    )
    options = start if type(start) is Instance else _namespace(frame, {}, node)
    options.is_exact_class = is_whole
    for name, held in values.items():
        value = plain_data.as_option(
            frame, plain_data.to_value(frame, held, node), f"--{name.replace('_', '-')}"
        )
        frame.state.heap.set(options, name, value)
    return (
        Seq("tuple", [options, plain_data.to_value(frame, extra, node)])
        if allows_extra
        else options
    )


def _parsing(allows_extra: bool, is_intermixed: bool) -> Handler:
    return lambda frame, given, node: _parsed(
        frame, node, lambda: _parse(frame, given, node, allows_extra, is_intermixed)
    )


MODEL.on(f"{_PARSER}().parse_args")(_parsing(False, False))
MODEL.on(f"{_PARSER}().parse_known_args")(_parsing(True, False))
MODEL.on(f"{_PARSER}().parse_intermixed_args")(_parsing(False, True))
MODEL.on(f"{_PARSER}().parse_known_intermixed_args")(_parsing(True, True))


@MODEL.on(f"{_PARSER}().get_default")
def _get_default(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    def find() -> Value:
        calls, context = frame.state.of(_Parsers).calls, plain_data.context_of(frame)
        found = replay.default_of(
            calls, _place_of(arguments.first), constant(arguments.at(1), ""), context
        )
        return plain_data.to_value(frame, found, node)

    return plain_data.parsed(frame, node, find)


@MODEL.on(_HF_PARSER, "transformers.hf_argparser.HfArgumentParser")
def _hf_parser(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = _parser(frame, Arguments(), node)
    assert type(made) is Instance
    made.modelled = (_HF_PARSER, _PARSER)
    made.attributes[_RECORDS] = Seq("tuple", held_by(arguments.at(0, "dataclass_types")))
    return made


def _hf_records(frame: Frame, parser: Value, node: ast.AST) -> list[Record]:
    describer = describing.Describer(frame, node)
    return [describer.record(each) for each in items_of(attributes_of(parser).get(_RECORDS))]


@MODEL.on(f"{_HF_PARSER}().parse_args_into_dataclasses")
def _parse_into(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    def parse() -> Value:
        parser, keeps_rest = arguments.first, arguments.get(2, "return_remaining_strings") is TRUE
        own = [
            each for each in frame.state.of(_Parsers).calls if each.receiver == _place_of(parser)
        ]
        bound, others, extra = hf.parse(
            _hf_records(frame, parser, node),
            plain_data.words_of(frame, arguments.get(1, "args")),
            plain_data.context_of(frame),
            added=[replay.Call(0, each.method, each.arguments, each.keywords) for each in own],
            allows_extra=keeps_rest,
        )
        parts = [*bound, *[_namespace(frame, others, node)] * bool(others), *[extra] * keeps_rest]
        return plain_data.to_value(frame, tuple(parts), node)

    return _parsed(frame, node, parse)


def _from_values(form: Format | None) -> Handler:
    def parse(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        source = arguments.get(1) or next(iter(arguments.keywords.values()), UNMODELLED)
        path = paths.text_of(source)
        values = (
            plain_data.context_of(frame).load(path, form)
            if form and path
            else plain_data.to_plain(source)
        )
        if not isinstance(values, dict):
            raise NotUnderstood(f"what `{quote(node)}` reads isn't known")
        allows_extra = arguments.get(2, "allow_extra_keys") is TRUE
        bound = hf.parse_dict(_hf_records(frame, arguments.first, node), values, allows_extra)
        return plain_data.to_value(frame, tuple(bound), node)

    return lambda frame, given, node: plain_data.parsed(
        frame, node, lambda: parse(frame, given, node)
    )


MODEL.on(f"{_HF_PARSER}().parse_dict")(_from_values(None))
MODEL.on(f"{_HF_PARSER}().parse_json_file")(_from_values("json"))
MODEL.on(f"{_HF_PARSER}().parse_yaml_file")(_from_values("yaml"))
