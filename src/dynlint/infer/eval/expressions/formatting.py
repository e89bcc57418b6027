"""Values that are turned into text, by an f-string, `str`, `repr`, `format` or `%`."""

from __future__ import annotations

import ast
import re
from typing import Literal

from dynlint.infer.domain.events import Format
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    STR,
    Class,
    Const,
    Dict,
    Function,
    Instance,
    Partial,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    has_role,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, sizing
from dynlint.infer.eval.objects import containers, protocols
from dynlint.infer.eval.state import pinning, support
from dynlint.infer.eval.state.frame import Frame

Conversion = Literal["str", "repr", "format"]
_CONVERSIONS: dict[int, Conversion] = {ord("r"): "repr", ord("a"): "repr", ord("s"): "str"}
_METHODS: dict[Conversion, tuple[str, ...]] = {
    "format": ("__format__", "__str__", "__repr__"),
    "str": ("__str__", "__repr__"),
    "repr": ("__repr__",),
}
_MAX_NESTING = 3
_VAGUE = Trait.GUESSED | Trait.NUMPY


def evaluate_text(frame: Frame, node: ast.JoinedStr) -> Value:
    pieces: list[Value] = []
    shown: list[Value] = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            shown.append(frame.evaluate(part.value))
            pieces.append(_formatted(frame, part, shown[-1]))
        else:
            pieces.append(frame.evaluate(part))
    if frame.state.compilation.varying and (sized := sizing.as_text(shown)):
        pinning.formatted(frame, node, sized, is_alone=len(pieces) == 1)
        return sized
    if not all(type(each) is Const for each in pieces):
        return next((each for each in pieces if type(each) is Unknown), STR)
    joined = "".join(map(constant, pieces))
    return Const(joined) if len(joined) <= folding.MAX_LENGTH else STR


def _formatted(frame: Frame, part: ast.FormattedValue, value: Value) -> Value:
    conversion = _CONVERSIONS.get(part.conversion, "format")
    if part.format_spec is None:
        if conversion == "format" and frame.tracer in WITH_DYNAMO and _is_put_off(value):
            return support.opaque(frame, "formatted text", part.value)
        return as_text(frame, value, conversion, part.value)
    if tensor_in(value):
        frame.emit(Format(part.value, value, "f-string"))
    text, spec = as_text(frame, value, conversion, part.value), frame.evaluate(part.format_spec)
    if type(spec) is not Const or not is_modest_format(spec.value):
        return STR
    return folding.fold(frame, format, [value if conversion == "format" else text, spec]) or STR


def _is_put_off(value: Value) -> bool:
    """Dynamo formats these only after the graph has run, so the trace can't use their text."""
    if type(value) is Tensor:
        return not value.traits & Trait.GUESSED
    return type(value) is Instance and not value.is_shared


def as_text(frame: Frame, value: Value, conversion: Conversion, node: ast.AST) -> Value:
    """A constant string, if the text is known."""
    if type(value) is Const and not value.member:
        return folding.fold(frame, repr if conversion == "repr" else str, [value]) or STR
    if type(value) is Class:
        return Const(f"<class '{frame.state.qualified_name(value.module, value.name)}'>")
    if type(value) is Instance:
        for name in _METHODS[conversion]:
            spec = [Const("")] if name == "__format__" else []
            if text := protocols.call_special(frame, value, name, node, *spec):
                return text if type(constant(text)) is str else STR
    if frame.is_traced:
        _check(frame, value, conversion, node, 0)
    is_plain = type(value) is Dict or (
        type(value) is Seq and value.kind in ("list", "tuple") and not value.maker
    )
    return (is_plain and folding.fold(frame, str, [value])) or STR


def _check(frame: Frame, value: Value, conversion: Conversion, node: ast.AST, depth: int) -> None:
    """A container's text is made of the `repr` of what it holds."""
    for option in options_of(value):
        if isinstance(option, (Seq, Dict)) and depth < _MAX_NESTING:
            protocols.check_modelled(frame, conversion, option, node)
            for each in dict.fromkeys(containers.values_in(option)):
                _check(frame, each, "repr", node, depth + 1)
        elif type(option) is Tensor or has_role(option, "input"):
            if conversion == "format":
                continue
            is_certain = option is value and type(option) is Tensor and not option.traits & _VAGUE
            if is_certain and (depth or type(node) is not ast.Call) and type(node) is not ast.BinOp:
                support.check_form(frame, "python", "repr-of-tensor", node, "format")
            else:  # the rules hear of `str(tensor)` and of `%`
                frame.leave_gap(node, "format", frame.unknown(Why.FORM, node))
        elif isinstance(option, (Unknown, Instance, Partial, Function)) or protocols.is_opaque(
            option
        ):
            protocols.fall_through(frame, "format", option, node, conversion)


def is_modest_format(text: str) -> bool:
    """Whether no width in a format string, or in one specification, can make a huge result."""
    fields = re.findall(r"\{[^}]*|%[^a-zA-Z%]*", text) or [text]
    return not any(re.search(r"\d{4}|\*|.\{", each) for each in fields)
