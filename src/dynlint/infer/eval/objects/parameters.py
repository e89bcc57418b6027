"""Binds a call's arguments to a function's parameters."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple, cast

from dynlint.infer.domain.lattice import join_all, switch_of
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    CIRCULAR,
    NONE,
    STR,
    Arguments,
    Dict,
    Function,
    OneOf,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    has_role,
    options_of,
    tensor_in,
    unknown_in,
)
from dynlint.infer.eval.objects import containers, declarations
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.mentions import calls_naming


class Signature(NamedTuple):
    parameters: list[tuple[str, ast.arg, ast.expr | None]]
    """Each with its name and default."""
    by_place: int


def signature_of(function: Function) -> Signature:
    signature, facts = function.node.args, function.module.facts
    key = ("signature", signature)
    if key not in facts:
        ordered = [*signature.posonlyargs, *signature.args]
        defaults: list[ast.expr | None] = [None] * (len(ordered) - len(signature.defaults))
        pairs = zip(
            [*ordered, *signature.kwonlyargs],
            [*defaults, *signature.defaults, *signature.kw_defaults],
            strict=True,
        )
        facts[key] = Signature([(each.arg, each, node) for each, node in pairs], len(ordered))
    return cast("Signature", facts[key])


def bind(
    caller: Frame,
    function: Function,
    arguments: Arguments,
    traced: bool,
    overrule: Callable[[Frame, ast.expr, Value], Value] | None = None,
) -> dict[str, Value]:
    """With `arguments.open`, what is missing is unknown.

    `overrule` may replace a tensor that is passed for an annotated parameter.
    """
    parameters, by_place = signature_of(function)
    positional, keywords = arguments.positional, arguments.keywords.copy()
    given = min(by_place, len(positional))
    is_input = has_role(arguments.more, "input")
    frame = caller.scope_of(function.module)
    bound: dict[str, Value] = {}
    for place, (name, parameter, default) in enumerate(parameters):
        value = positional[place] if place < given else keywords.pop(name, None)
        if value is None:
            is_spread = arguments.more and place < by_place
            is_open = (arguments.open or is_spread) and not frame.state.by_default
            if arguments.more and is_spread and not (default or is_input):
                value = arguments.more
            elif not default or is_open:
                bound[name] = _unseen(frame, function, parameter, default, is_input, traced)
                continue
            else:
                value = default_of(frame, function, default)
        if parameter.annotation and overrule and tensor_in(value):
            value = overrule(frame, parameter.annotation, value)
        if type(value) is Unknown or type(value) is OneOf:
            value = _with_evidence(frame, function, parameter, value, traced)
        bound[name] = value
    signature = function.node.args
    if signature.vararg:
        bound[signature.vararg.arg] = frame.sequence("tuple", positional[by_place:], arguments.more)
    if signature.kwarg:
        more = None
        if arguments.open:
            more = Unknown(Why.PLAIN, frame.origin(signature.kwarg), signature.kwarg.arg)
        bound[signature.kwarg.arg] = options = frame.mapping(keywords, more and STR, more)
        options.is_closed = options.rest is None
    return bound


def are_wrong(function: Function, arguments: Arguments) -> bool:
    """Whether Python certainly refuses to call the function with these."""
    (parameters, by_place), spec = signature_of(function), function.node.args
    count, named = len(arguments.positional), arguments.keywords
    unfilled = parameters[min(count, by_place) :]
    if count > by_place and not spec.vararg:
        return True
    if not spec.kwarg and not named.keys() <= {name for name, _, _ in unfilled}:
        return True
    is_whole = not (arguments.more or arguments.open)
    return is_whole and any(name not in named and not default for name, _, default in unfilled)


def is_never_passed(frame: Frame, options: Dict, key: Value) -> bool:
    """Of a constructor's `**options`: the class's own file builds it, and never with this keyword.

    The signature doesn't offer such a keyword to users, so those calls speak for all.
    """
    function, rest, name = frame.function, options.rest, constant(key)
    if options.live or not (function and function.owner and type(rest) is Unknown and rest.origin):
        return False
    if rest.origin[1] is not function.node.args.kwarg or not frame.name.endswith("__init__"):
        return False
    builds = calls_naming(function.module, [function.owner.name])
    passed = {keyword.arg for _, call in builds for keyword in call.keywords}
    return bool(builds) and type(name) is str and not {name, None} & {*passed, *options.entries}


def _unseen(
    frame: Frame,
    function: Function,
    parameter: ast.arg,
    default: ast.expr | None,
    is_input: bool,
    traced: bool,
) -> Value:
    given = default_of(frame, function, default) if default else None
    value = declarations.unseen_argument(
        frame, parameter, given, Why.INPUT if traced else Why.PLAIN
    )
    return _with_evidence(
        frame, function, parameter, _as_input(value) if is_input else value, traced
    )


def default_of(frame: Frame, function: Function, node: ast.expr) -> Value:
    if type(node) is ast.Constant:
        return containers.from_key(node.value)
    if function.defaults:
        return function.defaults[node]
    known = frame.state.memo.declared
    if node not in known:
        known[node] = CIRCULAR
        scope = frame.enter(function.module)
        scope.parent, scope.owner = function.closure, function.owner
        known[node] = scope.evaluate(node)
    return known[node]


def _as_input(value: Value) -> Value:
    if type(value) is OneOf:
        return OneOf(map(_as_input, value.options), value.switch)
    if type(value) is Tensor:
        return value.with_traits(value.traits | Trait.INPUT)
    return value.as_role("input") if type(value) is Unknown and not value.role else value


def _with_evidence(
    frame: Frame,
    function: Function,
    parameter: ast.arg,
    value: Value,
    traced: bool,
) -> Value:
    """Fill in what the caller doesn't know from the annotation, or from how it is used."""
    unknown = unknown_in(value)
    if unknown is None or unknown.kind:
        return value
    said: Value | None = None
    if parameter.annotation:
        said = declarations.declared_for(frame, parameter, parameter.annotation)
        said = None if type(said) is Unknown else declarations.filled(said, unknown.as_role())
    if said is None and traced:
        said = frame.library.evidence(frame, function, parameter, has_role(value, "input"))
    if said is None:
        return value
    if unknown.role == "input":
        said = _as_input(said)
    elif unknown.role and type(said) is Tensor:  # a comparison's result
        said = Tensor(said.origin, "bool", traits=said.traits)
    options = options_of(value)
    merged = join_all([said if type(option) is Unknown else option for option in options])
    if NONE in options and (switch := switch_of(value)):
        return OneOf(options_of(merged), switch)
    return merged
