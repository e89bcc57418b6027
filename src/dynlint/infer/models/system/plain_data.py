"""Between the interpreter's values and the plain data that dynlint.launch works on."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, cast

from dynlint.infer.domain.lattice import switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Seq,
    Unknown,
    Value,
)
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.system import environment
from dynlint.infer.models.torch.compiled import settings
from dynlint.launch import outcomes
from dynlint.launch.annotations import Bound, Member, Record
from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused

_MAX_NESTING = 32
_KINDS: dict[str, Callable[[Iterable[object]], object]] = {"list": list, "tuple": tuple}


def context_of(frame: Frame) -> Context:
    """With no command, a program is taken to be run from its project's root."""
    project, command = frame.state.resolver.project, frame.state.command
    usual = Context(project.root, project.root, also_readable=project.search_paths)
    variables = {name: to_plain(held) for name, held in settings.environment(frame).entries.items()}
    return replace(command.context(project) if command else usual, variables=variables)


def unsettled(frame: Frame, node: ast.AST, reason: object) -> Unknown:
    """Plain data that isn't known. A gap that comes of it quotes the reason."""
    return Unknown(Why.PLAIN, frame.origin(node, str(reason)))


def unread_config(frame: Frame, node: ast.AST, reason: object) -> Unknown:
    """Its values soon lose their origin, so the run remembers it for the verdict."""
    frame.state.compilation.unread_configs.append(frame.origin(node, str(reason)))
    return unsettled(frame, node, reason)


def to_plain(value: Value, depth: int = 0) -> Any:
    """Whatever isn't wholly known stays the interpreter's value, inside the data."""
    if type(value) is Const and not value.member:
        return value.value
    if depth < _MAX_NESTING and type(value) is Seq and value.is_complete and value.kind in _KINDS:
        return _KINDS[value.kind](to_plain(each, depth + 1) for each in value.items)
    if depth < _MAX_NESTING and type(value) is Dict and value.is_complete:
        return {key: to_plain(held, depth + 1) for key, held in value.entries.items()}
    return value


def to_value(frame: Frame, plain: object, node: ast.AST) -> Value:
    """Builds the records that the data holds, and calls the functions."""
    match plain:
        case Value():
            return plain
        case outcomes.Unknown():
            return unsettled(frame, node, plain.reason)
        case dict():
            pairs = [
                (to_value(frame, key, node), to_value(frame, held, node))
                for key, held in plain.items()
            ]
            return frame.mapping({containers.key_of(key): held for key, held in pairs})
        case list() | tuple() | set():
            ordered = sorted(plain, key=repr) if isinstance(plain, set) else plain
            kind = (
                "list" if isinstance(plain, list) else "set" if isinstance(plain, set) else "tuple"
            )
            return frame.sequence(kind, [to_value(frame, each, node) for each in ordered])
        case Member():
            return frame.attribute(cast("Value", plain.enum.handle), plain.name, node)
        case Bound():
            return build(frame, plain, node)
        case Record():  # a default that is an instance
            return cast("Value", plain.handle)
    return containers.from_key(plain)


def build(frame: Frame, bound: Bound, node: ast.AST, *leading: Value) -> Value:
    target = cast("Value", bound.record.handle)
    given = {name: to_value(frame, held, node) for name, held in bound.given.items()}
    if type(target) is Instance:
        return frame.call(External("dataclasses.replace"), Arguments([target], given), node)
    by_place = [each.name for each in bound.record.fields.values() if each.kind != "keyword"]
    positional = [given.pop(name) for name in by_place if bound.rest and name in given]
    positional += [to_value(frame, each, node) for each in bound.rest]
    return frame.call(target, Arguments([*leading, *positional], given), node)


def words_of(frame: Frame, given: Value | None) -> list[str]:
    """The arguments that a parser is handed, or else those of the command line."""
    if given is None or given is NONE:
        line = environment.command_line(frame)
        words = to_plain(line)[1:] if line.is_complete else []
    else:
        words = to_plain(given)
        if frame.state.command is None and not isinstance(words, (list, tuple)):
            return []
    if not isinstance(words, (list, tuple)) or not all(type(each) is str for each in words):
        raise NotUnderstood("the program changes its arguments in a way that isn't followed")
    return list(words)


def parsed(frame: Frame, node: ast.AST, parse: Callable[[], Value]) -> Value:
    """Runs a parser. A command that it refuses is reported, and no site is ready under it."""
    try:
        return parse()
    except Refused as error:
        refusal = f"the command would be refused ({str(error).replace(';', ',')}); correct it"
        if frame.state.command and not frame.state.branching:
            frame.state.compilation.refusals.append(frame.origin(node, str(error)))
            frame.state.compilation.set_up_gaps.append(unsettled(frame, node, refusal))
        return unsettled(frame, node, refusal)
    except NotUnderstood as error:
        return unread_config(frame, node, error)


def as_option(frame: Frame, value: Value, name: str) -> Value:
    compilation = frame.state.compilation
    compilation.has_options = True
    return switchable(value, name) if compilation.varies_options and type(value) is Const else value
