"""Strings and regular expressions."""

from __future__ import annotations

import ast
import re

from dynlint.infer.domain.events import Format
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    INT,
    NONE,
    STR,
    Arguments,
    Const,
    External,
    Scalar,
    Seq,
    Slice,
    Trait,
    Value,
    constant,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, formatting, sizing
from dynlint.infer.eval.state import pinning, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models import operations
from dynlint.infer.models.handlers import Handler, LibraryModel

MODEL = LibraryModel()
_SPLITS = ("split", "rsplit", "partition", "rpartition", "splitlines")
_MAY_BE_HUGE = ("center", "ljust", "rjust", "zfill", "expandtabs", "to_bytes", "format_map")
_REGEX_CALLS = ("compile", "escape", "findall", "fullmatch", "match", "search", "split", "sub")
# A pattern may take exponential time, so it is run only on what is as short as a name.
_MAX_MATCHED = 120
_MAX_BACKTRACKING = 10**9


@MODEL.on_any(lambda name: name.startswith("re.") and name[3:] in _REGEX_CALLS)
def _regex(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    known = _is_quick(arguments) and folding.fold(
        frame, getattr(re, callee.name[3:]), arguments.positional, arguments.keywords
    )
    if callee.name == "re.compile":
        operations.note_made(frame, known or NONE)
        return known or support.opaque(frame, callee.name, node)
    return known or frame.unknown(Why.PLAIN, node)


def _is_quick(arguments: Arguments) -> bool:
    """Whether the texts are short, and the pattern can't backtrack for long over them."""
    given = dict(arguments.keywords)
    first = constant(given.pop("pattern", None) or arguments.first)
    pattern = str(first.pattern if isinstance(first, re.Pattern) else first)
    others = [*arguments.positional["pattern" not in arguments.keywords :], *given.values()]
    longest = max((len(str(constant(each))) for each in others), default=1)
    if longest > _MAX_MATCHED or re.search(r"[*+}|?].*\)[*+{]", pattern):  # a repeat of a repeat
        return False
    repeats = sum(map(pattern.count, "*+{"))
    return bool(longest**repeats * 2 ** pattern.count("?") <= _MAX_BACKTRACKING)


def call_method(frame: Frame, text: Value, name: str, arguments: Arguments, node: ast.AST) -> Value:
    """Calls a method of a string, or of any other constant."""
    if name == "format" and ":" in str(constant(text, "")):
        for tensor in filter(None, map(tensor_in, arguments.positional)):
            frame.emit(Format(node, tensor, "format"))
    if type(text) is Const and (known := _of_constant(frame, text, name, arguments, node)):
        return known
    if name == "format" and (sized := sizing.as_text(arguments.positional)):
        return sized
    if name == "bit_length":
        pinning.pin(frame, node, "constant", text)
    if type(text) is Slice:  # `indices`
        return Seq("tuple", [INT] * 3)
    if name in _SPLITS:
        return Seq("list", (), STR)
    if name in ("startswith", "endswith") or name.startswith("is"):
        return BOOL
    if name in ("format", "join", "lower", "upper", "strip", "replace"):
        return STR
    return INT if name in ("find", "rfind", "count", "index") else frame.unknown(Why.PLAIN, node)


def _of_constant(
    frame: Frame, text: Const, name: str, given: Arguments, node: ast.AST
) -> Value | None:
    native, positional = text.value, given.positional
    if name in _MAY_BE_HUGE or name.startswith("_") or given.more or given.open:
        return None
    if name == "format" and (
        "." in "".join(re.findall(r"\{[^:}]*", str(native)))
        or not formatting.is_modest_format(str(native))
    ):
        return None  # a field may read attributes, or be very wide
    if isinstance(native, re.Pattern) and not _is_quick(given.after(text)):
        return None
    if name == "join" and positional:
        positional = [frame.strategy.in_order(frame, positional[0], node)]
    method = getattr(native, name, None)
    return folding.fold(frame, method, positional, given.keywords) if callable(method) else None


def _as_text(conversion: formatting.Conversion) -> Handler:
    def convert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        if number := scalar_with(arguments.first, Trait.READ):
            if conversion == "str" and number.type != "str":
                support.check_form(frame, "python", "text-of-read-number", node, "format")
            return Scalar("str", Trait.READ, number.origin)
        if not arguments.positional:
            return Const("")
        text = formatting.as_text(frame, arguments.first, conversion, node)
        return text if len(arguments.positional) == 1 else STR

    return convert


MODEL.on("str")(_as_text("str"))
MODEL.on("repr")(_as_text("repr"))
MODEL.on("format")(_as_text("format"))
