"""Pieces of source text that know when they need parentheses."""

from __future__ import annotations

import ast
from itertools import pairwise
from typing import NamedTuple

from dynlint.source.syntax.tokens import tokens

(
    BARE_TUPLE,
    TERNARY,
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    SIGN,
    POWER,
    NUMBER,
    ATOM,
) = range(16)

OPERATORS: dict[type, tuple[str, int]] = {
    ast.Or: ("or", OR),
    ast.And: ("and", AND),
    ast.Eq: ("==", COMPARISON),
    ast.BitOr: ("|", BIT_OR),
    ast.BitXor: ("^", BIT_XOR),
    ast.BitAnd: ("&", BIT_AND),
    ast.LShift: ("<<", SHIFT),
    ast.RShift: (">>", SHIFT),
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.MatMult: ("@", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("//", PRODUCT),
    ast.Mod: ("%", PRODUCT),
    ast.Pow: ("**", POWER),
}
_LEVELS = dict(OPERATORS.values())
_LONGEST_JOINED = 80


class Code(NamedTuple):
    text: str
    level: int = ATOM
    """How tightly the text's outermost operator binds."""

    def at(self, level: int) -> str:
        """The text, for a place that needs something that binds at least so tightly."""
        return self.text if self.level >= level else f"({self.text})"

    @property
    def atom(self) -> str:
        return self.at(ATOM)

    def dot(self, rest: str) -> Code:
        return Code(f"{self.at(ATOM)}.{rest}")

    def op(self, symbol: str, right: Code) -> Code:
        level = _LEVELS[symbol]
        if level == POWER:
            return Code(f"{self.at(NUMBER)} ** {right.at(SIGN)}", level)
        left = self.at(level + 1 if level == COMPARISON else level)
        return Code(f"{left} {symbol} {right.at(level if level <= AND else level + 1)}", level)

    def signed(self, symbol: str) -> Code:
        return Code(f"{symbol}{self.at(SIGN)}", SIGN)

    def negated(self) -> Code:
        return Code(f"not {self.at(NOT)}", NOT)


def parsed(text: str) -> Code:
    """Raises SyntaxError unless the text is one expression."""
    return written(text.strip(), ast.parse(f"({text.strip()}\n)", mode="eval").body)


def written(text: str, node: ast.AST) -> Code:
    """The text of `node`, in parentheses if its line breaks relied on those around it."""
    if "\n" not in text and not isinstance(node, ast.Tuple):
        return Code(text, level_of(node))
    data, depth, is_bare = text.encode(), 0, False
    for kind, start, end in tokens(data):
        if kind == "newline":
            return Code(f"({text})")
        depth += (kind == "open") - (kind == "close")
        is_bare |= not depth and data[start:end] == b","
    return Code(text, ATOM if isinstance(node, ast.Tuple) and not is_bare else level_of(node))


def alike(first: ast.AST, second: ast.AST) -> bool:
    """Whether two expressions are the same but for layout, and for being read or written."""
    return type(first) is type(second) and ast.unparse(first) == ast.unparse(second)


def comments_in(text: str) -> list[str]:
    data = text.encode() if "#" in text else b""
    return [data[start:end].decode() for kind, start, end in tokens(data) if kind == "comment"]


def number(value: int) -> Code:
    return Code(str(value), NUMBER if value >= 0 else SIGN)


def call(function: str, *arguments: Code) -> Code:
    return Code(f"{function}({', '.join(argument.at(TERNARY) for argument in arguments)})")


def chain(symbol: str, operands: list[Code]) -> Code:
    result = operands[0]
    for operand in operands[1:]:
        result = result.op(symbol, operand)
    return result


def ternary(chosen: Code, test: Code, otherwise: Code) -> Code:
    return Code(f"{chosen.at(OR)} if {test.at(OR)} else {otherwise.at(TERNARY)}", TERNARY)


def level_of(node: ast.AST) -> int:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op):
            return OPERATORS[type(op)][1]
        case ast.UnaryOp(op=sign):
            return NOT if isinstance(sign, ast.Not) else SIGN
        case ast.Compare():
            return COMPARISON
        case ast.IfExp() | ast.Lambda():
            return TERNARY
        case ast.Tuple() | ast.NamedExpr() | ast.Yield() | ast.YieldFrom():
            return BARE_TUPLE
        case ast.Await() | ast.Constant(value=int()):
            return NUMBER
    return ATOM


def level_wanted(parent: ast.AST, child: ast.AST) -> int:
    """How tightly something must bind to stand where `child` does."""
    match parent:
        case ast.BinOp(op=ast.Pow(), left=left):
            return NUMBER if child is left else SIGN
        case ast.BinOp(left=left):
            return level_of(parent) + (child is not left)
        case ast.BoolOp() | ast.UnaryOp():
            return level_of(parent)
        case ast.Dict(keys=keys, values=values):
            is_spread = any(k is None and v is child for k, v in zip(keys, values, strict=True))
            return BIT_OR if is_spread else TERNARY
        case ast.Compare() | ast.Starred():
            return BIT_OR
        case ast.IfExp() | ast.comprehension():
            return OR
        case ast.Attribute(value=owner) | ast.Subscript(value=owner) | ast.Call(func=owner):
            return ATOM if child is owner else TERNARY
        case ast.Await():
            return ATOM
        case ast.Assign() | ast.Return():
            return BARE_TUPLE
    return TERNARY


def on_one_line(code: Code) -> Code:
    """A short expression without its line breaks, which were aligned for other code."""
    data = code.text.encode()
    found = list(tokens(data)) if "\n" in code.text else []
    if any(kind == "comment" or b"\n" in data[start:end] for kind, start, end in found):
        return code
    text = data[: found[0].end] if found else data
    for before, token in pairwise(found):
        gap, is_tight = (
            data[before.end : token.start],
            before.kind == "open" or token.kind == "close",
        )
        text += (b" " * (not is_tight) if b"\n" in gap else gap) + data[token.start : token.end]
    return code._replace(text=text.decode()) if len(text) <= _LONGEST_JOINED else code
