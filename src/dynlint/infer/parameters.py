"""Binds a call's arguments to a function's parameters."""

from __future__ import annotations

import ast
from typing import NamedTuple, cast

from dynlint.infer import declarations, expressions
from dynlint.infer.domain.lattice import join_all, sequence, switch_of, without_none
from dynlint.infer.domain.values import (
    NONE,
    STR,
    UNKNOWN,
    UNKNOWN_INPUT,
    Arguments,
    Dict,
    Function,
    OneOf,
    Scalar,
    Tensor,
    Trait,
    Unknown,
    Value,
    options_of,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.infer.usage import arithmetic_on_input, tensor_uses
from dynlint.infer.world import World


class _Signature(NamedTuple):
    parameters: list[tuple[str, ast.arg, ast.expr | None]]
    """Each with its name and default."""
    by_place: int


def _signature(function: Function) -> _Signature:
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
        facts[key] = _Signature([(each.arg, each, node) for each, node in pairs], len(ordered))
    return cast("_Signature", facts[key])


def bind(world: World, function: Function, arguments: Arguments, traced: bool) -> dict[str, Value]:
    """With `arguments.open`, what is missing is unknown."""
    parameters, by_place = _signature(function)
    positional, keywords = arguments.positional, arguments.keywords.copy()
    given = min(by_place, len(positional))
    is_input = arguments.more is UNKNOWN_INPUT
    frame = declarations.scope_of(world, function.module)
    bound: dict[str, Value] = {}
    for place, (name, parameter, default) in enumerate(parameters):
        value = positional[place] if place < given else keywords.pop(name, None)
        if value is None:
            if not default or arguments.open or (arguments.more and place < by_place):
                bound[name] = _unseen(frame, function, parameter, default, is_input, traced)
                continue
            value = _default(world, function, default)
        if parameter.annotation and tensor_in(value):
            value = _despite_annotation(frame, parameter.annotation, value)
        if type(value) is Unknown or type(value) is OneOf:
            value = _with_evidence(frame, function, parameter, value, traced)
        bound[name] = value
    signature = function.node.args
    if signature.vararg:
        bound[signature.vararg.arg] = sequence("tuple", positional[by_place:], arguments.more)
    if signature.kwarg:
        more = UNKNOWN if arguments.open else None
        bound[signature.kwarg.arg] = Dict(keywords, more and STR, more, exact=True)
    return bound


def _unseen(
    frame: Frame,
    function: Function,
    parameter: ast.arg,
    default: ast.expr | None,
    is_input: bool,
    traced: bool,
) -> Value:
    key = (parameter, is_input, traced)
    if key not in frame.world.unseen_arguments:
        given = _default(frame.world, function, default) if default else None
        value = declarations.unseen_argument(frame, parameter, given)
        value = _as_input(value) if is_input else value
        value = _with_evidence(frame, function, parameter, value, traced)
        if value is UNKNOWN_INPUT and (use := arithmetic_on_input(function.node, parameter.arg)):
            why = "it is the compiled code's input, and is computed with"
            value = Tensor(frame.origin(use, why), traits=Trait.GUESSED | Trait.INPUT)
        frame.world.unseen_arguments[key] = value
    return frame.world.unseen_arguments[key]


def _despite_annotation(frame: Frame, annotation: ast.expr, value: Value) -> Value:
    """A tensor passed for an `int` is one caller's doing, and a mere maybe is overruled."""
    declared = declarations.declared(frame, annotation)
    if tensor_in(declared) or type(said := without_none(declared)) is not Scalar:
        return value
    if type(value) is Tensor and not value.traits & Trait.GUESSED:
        return join_all([value, said])
    return join_all([said if type(option) is Tensor else option for option in options_of(value)])


def _default(world: World, function: Function, node: ast.expr) -> Value:
    if type(node) is ast.Constant:
        return expressions.literal(node.value)
    known = world.declared
    if node not in known:
        known[node] = UNKNOWN
        scope = Frame(world, function.module, "eager")
        scope.parent = function.closure
        known[node] = expressions.evaluate(scope, node)
    return known[node]


def _as_input(value: Value) -> Value:
    if type(value) is OneOf:
        return OneOf(map(_as_input, value.options), value.switch)
    if type(value) is Tensor:
        return value.with_traits(value.traits | Trait.INPUT)
    return UNKNOWN_INPUT if value is UNKNOWN else value


def _with_evidence(
    frame: Frame, function: Function, parameter: ast.arg, value: Value, traced: bool
) -> Value:
    """Fill in what the caller doesn't know from the annotation, or from how it is used."""
    options = options_of(value)
    for unknown in options:
        if type(unknown) is Unknown:
            break
    else:
        return value
    said: Value = UNKNOWN
    if parameter.annotation:
        said = declarations.declared(frame, parameter.annotation)
    elif traced and (use := tensor_uses(function.module, function.node).get(parameter.arg)):
        said = Tensor(frame.origin(use, "it is used as one"), traits=Trait.GUESSED)
    if said is UNKNOWN:
        return value
    if unknown is UNKNOWN_INPUT:
        said = _as_input(said)
    elif unknown is not UNKNOWN and type(said) is Tensor:  # a comparison's result
        said = Tensor(said.origin, "bool", traits=said.traits)
    merged = join_all([said if type(option) is Unknown else option for option in options])
    if NONE in options and (switch := switch_of(value)):
        return OneOf(options_of(merged), switch)
    return merged
