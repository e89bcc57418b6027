"""Breaks a long line at its brackets or operators, much as a formatter would."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.rewrite.kit.code import OPERATORS, level_of
from dynlint.source.syntax.tokens import tokens


class _Brackets(NamedTuple):
    start: int
    """Just after the opening bracket, in bytes."""
    end: int
    commas: list[int]


def wrapped(line: str, width: int, step: str) -> list[str]:
    """Lines of at most `width` characters, as far as that can be done by adding white space."""
    data = line.encode()
    remark = next((start for kind, start, _ in tokens(data) if kind == "comment"), len(data))
    code = data[:remark].decode().rstrip()
    indent = code[: len(code) - len(code.lstrip())]
    *lines, last = _wrap(code.lstrip(), indent, width, step)
    return [*lines, last + line[len(code) :]]


def _wrap(text: str, indent: str, width: int, step: str) -> list[str]:
    if len(indent + text) <= width:
        return [indent + text]
    inner = indent + step
    data, brackets, operands = text.encode(), _longest_brackets(text), _operands(text)
    is_mostly_one_call = brackets and brackets.end - brackets.start > len(data) / 2
    if operands and not is_mostly_one_call:
        head, *parts, tail = operands
        whole = " ".join(parts)
        parts = [whole] if len(inner + whole) <= width else parts
    elif brackets:
        start, end, commas = brackets
        head, tail, parts = data[:start].decode(), data[end:].decode(), [data[start:end].decode()]
        if commas and len(inner + parts[0]) > width:
            cuts = zip([start, *(each + 1 for each in commas)], [*commas, end], strict=True)
            parts = [f"{item}," for a, b in cuts if (item := data[a:b].decode().strip())]
    else:
        return [indent + text]
    body = [line for part in parts for line in _wrap(part.strip(), inner, width, step)]
    return [indent + head, *body, indent + tail]


def _longest_brackets(text: str) -> _Brackets | None:
    """The longest outermost pair of brackets. A comprehension's commas are not places to break."""
    data, depth = text.encode(), 0
    found: list[_Brackets] = []
    commas: list[int] = []
    opened, is_loop = 0, False
    for kind, start, end in tokens(data):
        if kind == "open":
            depth += 1
            if depth == 1:
                opened, commas, is_loop = end, [], False
        elif kind == "close" and depth:
            depth -= 1
            if not depth and start > opened:
                found.append(_Brackets(opened, start, [] if is_loop else commas))
        elif depth == 1:
            commas += [start] * (data[start:end] == b",")
            is_loop |= data[start:end] == b"for"
    return max(found, key=lambda each: each.end - each.start, default=None)


def _operands(text: str) -> list[str]:
    """A statement up to an added parenthesis, its value cut at its loosest operator, and the rest.

    Empty unless the text is a whole assignment, `return` or `if` line, whose value has an operator.
    """
    is_elif = text.startswith("elif ")
    data = text[2 * is_elif :].encode()
    try:
        tree = ast.parse(data + b" pass" * text.endswith(":"))
    except (SyntaxError, ValueError):
        return []
    match tree.body:
        case [ast.Assign(value=value) | ast.AugAssign(value=value) | ast.If(test=value)]:
            pass
        case [ast.Return(value=ast.expr() as value)]:
            pass
        case _:
            return []
    if not isinstance(value, ast.BinOp | ast.BoolOp | ast.IfExp):
        return []
    level = level_of(value)
    symbols = {symbol for symbol, own in OPERATORS.values() if own == level} or {"if", "else"}
    first, last = value.col_offset, value.end_col_offset or len(data)
    cuts, depth = [first], 0
    for kind, start, end in tokens(data[:last], first):
        depth += (kind == "open") - (kind == "close")
        is_spaced = data[start - 1 : start] == data[end : end + 1] == b" "
        cuts += [start] * (not depth and is_spaced and data[start:end].decode() in symbols)
    parts = [data[a:b].decode().strip() for a, b in zip(cuts, [*cuts[1:], last], strict=True)]
    return ["el" * is_elif + data[:first].decode() + "(", *parts, ")" + data[last:].decode()]
