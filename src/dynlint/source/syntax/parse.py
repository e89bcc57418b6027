"""Parses text of any Python from 3.8 to 3.14, or says why it cannot."""

from __future__ import annotations

import ast
import re
import warnings

from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.nesting import MAX_DEPTH, TOO_DEEP, check_text, check_tree

_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?\n.*?^={7}$"
_PYTHON_2_LINE = r"""^\s*(?:print\s*>>|(?:print|exec)\s+[\w'"]|raise\s+[\w.]+\s*,)|\bur['"]"""
_PYTHON_2_ERRORS = ("Missing parentheses in call to", "leading zeros in decimal")
_DEPTH_ERRORS = ("too many nested", "too many levels", "too complex", "nested too deeply")


def parse(text: str, row: int = 1) -> ast.Module:
    """Numbers the lines from `row`. Raises Unreadable."""
    check_text(text)
    is_short = len(text) < MAX_DEPTH  # Each level of nesting takes a character.
    text = "\n" * (row - 1) + text
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = _parse_any_version(text)
    except SyntaxError as error:
        raise _explain(error, text) from None
    except (RecursionError, MemoryError):  # The parser reports its own stack limit as the latter.
        raise Unreadable(TOO_DEEP) from None
    except ValueError as error:
        raise Unreadable(f"the text cannot be parsed: {error}") from None
    if not is_short:
        check_tree(tree, text)
    return tree


def _parse_any_version(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError as error:
        if _is_about_depth(error):
            raise
        from dynlint.source.syntax.lowering import parse_lowered

        tree = parse_lowered(text)
        if tree is None:
            raise
        return tree


def _is_about_depth(error: SyntaxError) -> bool:
    return any(words in str(error.msg) for words in _DEPTH_ERRORS)


def _explain(error: SyntaxError, text: str) -> Unreadable:
    lines = text.split("\n")
    row = min(max(error.lineno or 1, 1), len(lines))
    column = min(error.offset or 1, len(lines[row - 1]) + 1)
    if _is_about_depth(error):
        return Unreadable(f"the code is nested too deeply: {error.msg}", row, column)
    if "\n=======\n" in text and (marker := re.search(_CONFLICT, text)):
        row = text.count("\n", 0, marker.start()) + 1
        return Unreadable("the file holds the markers of an unresolved merge conflict", row)
    if error.msg.startswith(_PYTHON_2_ERRORS) or re.search(_PYTHON_2_LINE, lines[row - 1]):
        return Unreadable(f"syntax error, in what looks like Python 2: {error.msg}", row, column)
    return Unreadable(f"syntax error: {error.msg}", row, column)
