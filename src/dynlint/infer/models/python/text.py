"""Strings and regular expressions."""

from __future__ import annotations

import ast
import re

from dynlint.infer.domain.events import Format
from dynlint.infer.domain.lattice import known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    INT,
    STR,
    Arguments,
    Class,
    Const,
    External,
    Scalar,
    Seq,
    Trait,
    Value,
    constant,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, operators, sizing
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Model

MODEL = Model()
_FOLDED = {"lower": 1, "upper": 1, "strip": 1, "startswith": 2, "endswith": 2}
"""Methods that even a general run works out for constants, and how many strings each takes."""
_SPLITS = ("split", "rsplit", "partition", "rpartition", "splitlines")
_MAY_BE_HUGE = ("center", "ljust", "rjust", "zfill", "expandtabs", "to_bytes", "format_map")
_REGEX_CALLS = ("compile", "escape", "findall", "fullmatch", "match", "search", "split", "sub")
# A pattern may take exponential time, so it is run only on what is as short as a name.
_MAX_MATCHED = 120


@MODEL.on("str", "repr", "format")
def _text(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    number = scalar_with(arguments.first, Trait.READ)
    return Scalar("str", Trait.READ, number.origin) if number else STR


@MODEL.on("str", exact=True)
def _str(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if type(cls := arguments.first) is Class:
        return Const(f"<class '{frame.world.qualified_name(cls.module, cls.name)}'>")
    return folding.fold(frame, str, arguments.positional[:1])


@MODEL.on_any(lambda name: name.startswith("re.") and name[3:] in _REGEX_CALLS)
def _regex(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    if not frame.exact:
        return None
    known = _is_quick(arguments) and folding.fold(
        frame, getattr(re, callee.name[3:]), arguments.positional, arguments.keywords
    )
    return known or frame.unknown(Why.SETTING, node)


def _is_quick(arguments: Arguments) -> bool:
    texts = [str(getattr(each, "pattern", each)) for each in map(constant, arguments.positional)]
    repeats_a_repeat = any(re.search(r"[*+}|][^(]*\)[*+{]", text) for text in texts[:1])
    return not repeats_a_repeat and all(len(text) <= _MAX_MATCHED for text in texts[1:])


def call_method(frame: Frame, text: Value, name: str, arguments: Arguments, node: ast.AST) -> Value:
    """Of a string, or of any other constant."""
    if name == "format" and ":" in str(constant(text, "")):
        for tensor in filter(None, map(tensor_in, arguments.positional)):
            frame.emit(Format(node, tensor, "format"))
    if (
        frame.exact
        and type(text) is Const
        and (known := _exactly(frame, text, name, arguments, node))
    ):
        return known
    if name == "format" and (sized := sizing.as_text(arguments.positional)):
        return sized
    if name == "bit_length":
        pinning.pin(frame, node, "constant", text)
    given = [constant(value) for value in (text, *arguments.positional)]
    if name in _FOLDED and all(type(each) is str for each in given) and len(given) == _FOLDED[name]:
        answer = getattr(str, name)(*given)
        return known_bool(answer) if type(answer) is bool else Const(answer)
    if name in _SPLITS:
        return Seq("list", (), STR)
    if name in ("startswith", "endswith") or name.startswith("is"):
        return BOOL
    if name in ("format", "join", "lower", "upper", "strip", "replace"):
        return STR
    return INT if name in ("find", "rfind", "count", "index") else frame.unknown(Why.SETTING, node)


def _exactly(frame: Frame, text: Const, name: str, given: Arguments, node: ast.AST) -> Value | None:
    native, positional = text.value, given.positional
    if name in _MAY_BE_HUGE or name.startswith("_") or given.more or given.open:
        return None
    if name == "format" and (
        "." in "".join(re.findall(r"\{[^:}]*", str(native)))
        or not operators.is_modest_format(str(native))
    ):
        return None  # a field may read attributes, or be very wide
    if isinstance(native, re.Pattern) and not _is_quick(given.after(text)):
        return None
    if name == "join" and positional:
        positional = [iteration.elements(frame, positional[0], node)]
    method = getattr(native, name, None)
    return folding.fold(frame, method, positional, given.keywords) if callable(method) else None
