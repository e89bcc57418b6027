"""Values that are turned into text, by an f-string, `str`, `repr`, `format` or `%`."""

from __future__ import annotations

import ast
import re
from typing import Literal

from dynlint.infer.domain.events import Format
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    STR,
    Class,
    Const,
    Dict,
    Instance,
    Seq,
    Tensor,
    Unknown,
    Value,
    constant,
    has_role,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, sizing
from dynlint.infer.eval.objects import containers, protocols
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame

Conversion = Literal["str", "repr", "format"]
_CONVERSIONS: dict[int, Conversion] = {ord("r"): "repr", ord("a"): "repr", ord("s"): "str"}
_METHODS: dict[Conversion, tuple[str, ...]] = {
    "format": ("__format__", "__str__", "__repr__"),
    "str": ("__str__", "__repr__"),
    "repr": ("__repr__",),
}
_MAX_NESTING = 3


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
        return STR
    joined = "".join(map(constant, pieces))
    return Const(joined) if len(joined) <= folding.MAX_LENGTH else STR


def _formatted(frame: Frame, part: ast.FormattedValue, value: Value) -> Value:
    conversion = _CONVERSIONS.get(part.conversion, "format")
    if part.format_spec is None:
        return as_text(frame, value, conversion, part.value)
    if tensor_in(value):
        frame.emit(Format(part.value, value, "f-string"))
    text, spec = as_text(frame, value, conversion, part.value), frame.evaluate(part.format_spec)
    if type(spec) is not Const or not is_modest_format(spec.value):
        return STR
    return folding.fold(frame, format, [value if conversion == "format" else text, spec]) or STR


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
    is_plain = type(value) is Dict or (type(value) is Seq and value.kind in ("list", "tuple"))
    return (is_plain and folding.fold(frame, str, [value])) or STR


def _check(frame: Frame, value: Value, conversion: Conversion, node: ast.AST, depth: int) -> None:
    """A container's text is made of the `repr` of what it holds."""
    for option in options_of(value):
        if isinstance(option, (Seq, Dict)) and depth < _MAX_NESTING:
            for each in dict.fromkeys(containers.values_in(option)):
                _check(frame, each, "repr", node, depth + 1)
        elif type(option) is Tensor or has_role(option, "input"):
            if conversion != "format":
                frame.leave_gap(node, "format", frame.unknown(Why.FORM, node))
        elif type(option) is Unknown or (type(option) is Instance and depth):
            protocols.fall_through(frame, "format", option, node)


def is_modest_format(text: str) -> bool:
    """Whether no width in a format string, or in one specification, can make a huge result."""
    fields = re.findall(r"\{[^}]*|%[^a-zA-Z%]*", text) or [text]
    return not any(re.search(r"\d{4}|\*|.\{", each) for each in fields)
