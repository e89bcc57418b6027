"""Function definitions, and what decorators make of them."""

from __future__ import annotations

import ast

from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Function,
    Instance,
    Partial,
    Unknown,
    Value,
    Wrapped,
    options_of,
    unknown_in,
)
from dynlint.infer.eval.state.frame import MAX_EAGER_DEPTH, Frame
from dynlint.semantic.syntax import FunctionNode

_CALLABLES = (Function, Wrapped, Partial, Compiler)


class Obscured(Wrapped):
    """A function under a decorator that couldn't be followed."""

    __slots__ = ("cause",)

    def __init__(self, inner: Value, cause: Unknown) -> None:
        super().__init__("obscured", inner)
        self.cause = cause


def plain_function(frame: Frame, node: FunctionNode) -> Function:
    is_lambda = type(node) is ast.Lambda
    closure = frame if frame.function or is_lambda else frame.parent
    function = Function(node, frame.module, closure, None if is_lambda else frame.owner)
    if closure is frame:
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        function.defaults = {each: frame.evaluate(each) for each in defaults}
    return function


def define_function(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Value:
    value: Value = plain_function(frame, node)
    for decorator in reversed(node.decorator_list):
        value = _decorate(frame, decorator, value)
    return frame.library.adjust(frame, node, value)


def _decorate(frame: Frame, node: ast.expr, function: Value) -> Value:
    """A decorator that can't be followed is taken to leave the function as it is."""
    depth, frame.depth = frame.depth, MAX_EAGER_DEPTH - 2
    result = frame.call(frame.evaluate(node), Arguments([function]), node)
    frame.depth = depth
    if isinstance(result, (Instance, Class)):
        return result
    callables = [option for option in options_of(result) if isinstance(option, _CALLABLES)]
    wrappers = [option for option in callables if option is not function]
    if not callables and (cause := unknown_in(result)):
        return Obscured(function, Unknown(cause.why, frame.origin(node), cause.subject))
    return wrappers[0] if wrappers else function
