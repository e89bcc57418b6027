"""click and typer, whose decorators make commands of functions."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, cast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Partial,
    Seq,
    Value,
    constant,
    items_of,
    name_of,
)
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.scopes import effects
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import describing
from dynlint.infer.models.handlers import LibraryModel, modelled_object
from dynlint.infer.models.system import plain_data
from dynlint.infer.models.torch.compiled import wrappers
from dynlint.launch.annotations import Bound, Commands, CustomType, Field, LiteralType, Record, Type
from dynlint.launch.context import Context
from dynlint.launch.parsers import click, typer

MODEL = LibraryModel(unread=["click", "typer"], concrete_only=True)
_COMMAND, _APP, _TYPE = "click.Command", "typer.Typer", "click.ParamType"
_TYPES: dict[str, Type] = {
    **dict.fromkeys(("click.INT", "click.IntRange()"), "int"),
    **dict.fromkeys(("click.FLOAT", "click.FloatRange()"), "float"),
    "click.STRING": "str",
    "click.BOOL": "bool",
}


@dataclass
class _Command:
    callback: Value | None = None
    name: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    members: list[_Command] | None = None
    """None unless it is a group."""


@dataclass
class _Commands:
    fields: defaultdict[Value, list[Field]] = field(default_factory=lambda: defaultdict(list))
    """The options of each function, from the top."""
    take_context: set[Value] = field(default_factory=set)
    by_object: dict[Value, _Command] = field(default_factory=dict)


def _decorator(
    name: str, apply: Callable[[Frame, Value, Arguments, ast.AST], Value], bound: int = 0
) -> None:
    """Registers a decorator that may be used bare, or be called with options first."""

    def ask(frame: Frame, given: Arguments, node: ast.AST) -> Value:
        if wrappers.innermost(given.get(bound) or NONE):
            return apply(
                frame, given.at(bound), Arguments(given.positional[:bound], given.keywords), node
            )
        options = frame.mapping(dict(given.keywords))
        return Partial(External(f"{name}()"), Arguments([Seq("tuple", given.positional), options]))

    def decorate(frame: Frame, given: Arguments, node: ast.AST) -> Value:
        leading, options = given.positional[:2]
        assert type(options) is Dict
        return apply(frame, given.at(2), Arguments([*items_of(leading)], options.entries), node)

    MODEL.on(name)(ask)
    MODEL.on(f"{name}()")(decorate)


def _key(function: Value) -> Value:
    return wrappers.innermost(function) or function


def _settings(frame: Frame, given: Arguments, node: ast.AST) -> dict[str, Any]:
    settings = {name: plain_data.to_plain(value) for name, value in given.keywords.items()}
    if kind := given.keywords.get("type"):
        settings["type"] = _type_of(frame, kind, node)
    return settings


def _type_of(frame: Frame, kind: Value, node: ast.AST) -> Type:
    if type(kind) is Instance and kind.external == _TYPE:
        return cast("Type", constant(kind.attributes["type"]))
    known = _TYPES.get(name_of(kind)) or (
        type(kind) is External and describing.Describer(frame, node).of_class(kind)
    )
    return known or CustomType(
        lambda text: plain_data.to_plain(frame.call(kind, Arguments([Const(text)]), node))
    )


@MODEL.on_any(
    lambda name: name in ("click.Choice", "click.Path", "click.IntRange", "click.FloatRange")
)
def _parameter_type(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    kind: Type = _TYPES.get(f"{callee.name}()", "path" if "path_type" in given.keywords else "str")
    choices = (
        iteration.elements(frame, given.first, node) if callee.name == "click.Choice" else None
    )
    if choices and choices.is_complete:
        kind = LiteralType(tuple(map(plain_data.to_plain, choices.items)))
    return modelled_object(frame, _TYPE, node, type=Const(kind))


def _parameter(make: Callable[[list[str], dict[str, Any]], Field]) -> Callable[..., Value]:
    def add(frame: Frame, function: Value, given: Arguments, node: ast.AST) -> Value:
        commands = frame.state.of(_Commands)
        own = commands.by_object.get(function)
        spellings = [str(constant(each, "")) for each in given.positional]
        made = make(spellings, _settings(frame, given, node))
        commands.fields[_key((own and own.callback) or function)].insert(0, made)
        return function

    return add


def _command(is_group: bool, in_group: bool) -> Callable[..., Value]:
    def make(frame: Frame, function: Value, given: Arguments, node: ast.AST) -> Value:
        commands, settings = frame.state.of(_Commands), _settings(frame, given, node)
        inner = wrappers.innermost(function)
        own = inner.name.rpartition(".")[2].lower().replace("_", "-") if inner else ""
        name = constant(given.get(in_group, "name")) or own
        made = modelled_object(frame, _COMMAND, node, callback=function)
        command = commands.by_object[made] = _Command(
            function, name, settings, [] if is_group else None
        )
        if in_group:
            _add(frame, given.first, command)
        return made

    return make


def _add(frame: Frame, group: Value, command: _Command) -> None:
    owner = frame.state.of(_Commands).by_object.get(group)
    if owner and owner.members is not None:
        owner.members.append(command)


@MODEL.on(f"{_COMMAND}().add_command", f"{_APP}().add_typer")
def _add_command(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if command := frame.state.of(_Commands).by_object.get(given.at(1)):
        _add(
            frame,
            given.first,
            replace(command, name=constant(given.get(2, "name")) or command.name),
        )
    return NONE


@MODEL.on("click.pass_context", "click.pass_obj")
def _pass_context(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    frame.state.of(_Commands).take_context.add(_key(given.first))
    return given.first


def _described(command: _Command, record: Callable[[_Command], Record]) -> Record | Commands:
    if command.members is None:
        return record(command)
    members = {each.name: _described(each, record) for each in command.members}
    return Commands(members, record(command) if command.callback else None)


def _run(
    frame: Frame,
    given: Arguments,
    node: ast.AST,
    steps: Callable[[list[str], Context], list[Bound]],
) -> Value:
    def run() -> Value:
        effects.run_registrations(frame, own_only=True)
        result: Value = NONE
        for bound in steps(
            plain_data.words_of(frame, given.get(1, "args")), plain_data.context_of(frame)
        ):
            takes_context = (
                _key(cast("Value", bound.record.handle)) in frame.state.of(_Commands).take_context
            )
            values = {
                name: plain_data.as_option(
                    frame, plain_data.to_value(frame, held, node), f"--{name}"
                )
                for name, held in bound.given.items()
            }
            leading = [frame.unknown(Why.PLAIN, node)] * takes_context
            result = plain_data.build(frame, Bound(bound.record, {**values}), node, *leading)
        return result

    return plain_data.parsed(frame, node, run)


@MODEL.on(f"{_COMMAND}().__call__", f"{_COMMAND}().main")
def _run_click(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    commands = frame.state.of(_Commands)

    def record(command: _Command) -> Record:
        fields = commands.fields[_key(command.callback or NONE)]
        return Record(command.callback, command.name, lambda: fields, command.settings)

    def steps(words: list[str], context: Context) -> list[Bound]:
        return click.parse(_described(commands.by_object[given.first], record), words, context)

    return _run(frame, given, node, steps)


_decorator("click.option", _parameter(click.option))
_decorator("click.argument", _parameter(lambda names, keywords: click.argument(names[0], keywords)))
for _word in ("command", "group"):
    _decorator(f"click.{_word}", _command(_word == "group", False))
    _decorator(f"{_COMMAND}().{_word}", _command(_word == "group", True), bound=1)


@MODEL.on(_APP)
def _app(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    made = modelled_object(frame, _APP, node)
    frame.state.of(_Commands).by_object[made] = _Command(
        name=constant(given.keywords.get("name"), ""), members=[]
    )
    return made


def _typer_command(frame: Frame, function: Value, given: Arguments, node: ast.AST) -> Value:
    _command(False, True)(frame, function, given, node)
    return function


def _typer_callback(frame: Frame, function: Value, given: Arguments, node: ast.AST) -> Value:
    if app := frame.state.of(_Commands).by_object.get(given.first):
        app.callback = function
    return function


_decorator(f"{_APP}().command", _typer_command, bound=1)
_decorator(f"{_APP}().callback", _typer_callback, bound=1)


@MODEL.on_any(lambda name: name in ("typer.Option", "typer.Argument"))
def _typer_marker(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    """Inside `Annotated` it has no default, and starts with the option's spellings."""
    is_spelling = str(constant(given.first, "")).startswith("-")
    default = {} if is_spelling or not given.positional else {"default": given.first}
    spellings = frame.sequence("list", given.positional[len(default) :])
    kind = Const(callee.name.rpartition(".")[2])
    return describing.marker(
        frame, node, {**default, **given.keywords, "marker": kind, "param_decls": spellings}
    )


@MODEL.on(f"{_APP}().__call__", "typer.run")
def _run_typer(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def steps(words: list[str], context: Context) -> list[Bound]:
        describer = describing.Describer(frame, node)
        command = frame.state.of(_Commands).by_object.get(given.first) or _Command(given.first)
        if command.members and len(command.members) == 1 and not command.callback:
            command = command.members[0]
        found = _described(command, lambda each: describer.record(each.callback or NONE))
        return typer.parse(found, words, context)

    return _run(frame, given, node, steps)
