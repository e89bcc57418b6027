"""Binds a call's arguments to a function's parameters."""

from __future__ import annotations

import ast

from dynlint.infer import declarations, expressions
from dynlint.infer.frame import Frame
from dynlint.infer.lattice import join_all, sequence, switch_of, without_none
from dynlint.infer.usage import arithmetic_on_input, tensor_uses
from dynlint.infer.values import (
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


def bind(frame: Frame, function: Function, arguments: Arguments) -> dict[str, Value]:
    """`frame` is the callee's, still empty. With `arguments.open`, what is missing is unknown."""
    signature = function.node.args
    ordered = [*signature.posonlyargs, *signature.args]
    defaults: list[ast.expr | None] = [None] * (len(ordered) - len(signature.defaults))
    defaults += [*signature.defaults, *signature.kw_defaults]
    positional, keywords = arguments.positional, dict(arguments.keywords)
    bound: dict[str, Value] = {}
    for place, parameter in enumerate([*ordered, *signature.kwonlyargs]):
        by_place = place < len(ordered)
        value: Value | None
        if by_place and place < len(positional):
            value = positional[place]
        else:
            value = keywords.pop(parameter.arg, None)
        if value is None:
            node = defaults[place]
            if node and not arguments.open and not (by_place and arguments.more):
                value = _default(frame, node)
            else:
                is_input = arguments.more is UNKNOWN_INPUT
                bound[parameter.arg] = _unseen(frame, function, parameter, node, is_input)
                continue
        if parameter.annotation and tensor_in(value):
            value = _despite_annotation(frame, parameter.annotation, value)
        if type(value) is Unknown or type(value) is OneOf:
            value = _with_evidence(frame, function, parameter, value)
        bound[parameter.arg] = value
    if signature.vararg:
        bound[signature.vararg.arg] = sequence("tuple", positional[len(ordered) :], arguments.more)
    if signature.kwarg:
        more = UNKNOWN if arguments.open else None
        bound[signature.kwarg.arg] = Dict(keywords, more and STR, more, exact=True)
    return bound


def _unseen(
    frame: Frame, function: Function, parameter: ast.arg, default: ast.expr | None, is_input: bool
) -> Value:
    key = (parameter, is_input, frame.recording)
    if key not in frame.world.unseen_arguments:
        given = _default(frame, default) if default else None
        value = declarations.unseen_argument(frame, parameter, given)
        value = _as_input(value) if is_input else value
        value = _with_evidence(frame, function, parameter, value)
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


def _default(frame: Frame, node: ast.expr) -> Value:
    if type(node) is ast.Constant:
        return expressions.literal(frame, node)
    known = frame.world.declared
    if node not in known:
        known[node] = UNKNOWN
        scope = Frame(frame.world, frame.module, "eager")
        scope.parent = frame.parent
        known[node] = expressions.evaluate(scope, node)
    return known[node]


def _as_input(value: Value) -> Value:
    if type(value) is OneOf:
        return OneOf(map(_as_input, value.options), value.switch)
    if type(value) is Tensor:
        return value.with_traits(value.traits | Trait.INPUT)
    return UNKNOWN_INPUT if value is UNKNOWN else value


def _with_evidence(frame: Frame, function: Function, parameter: ast.arg, value: Value) -> Value:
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
    elif frame.recording and (
        use := tensor_uses(function.module, function.node).get(parameter.arg)
    ):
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
