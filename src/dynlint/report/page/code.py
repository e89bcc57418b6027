"""Lines of source as coloured tokens. The template escapes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.token import STANDARD_TYPES

from dynlint.core.findings import Finding
from dynlint.core.fixes import Fix
from dynlint.report.snippets import preview
from dynlint.report.snippets.excerpt import LineReader
from dynlint.report.snippets.frame import marked_rows

_PLAIN = ("", "n", "p", "w", "err")
"""Names and punctuation keep the text's colour. So does what one line alone can't be lexed as."""


class Token(NamedTuple):
    style: str
    text: str
    is_marked: bool = False


class Line(NamedTuple):
    row: int | None
    """None where lines are left out."""
    sign: Literal["-", "+", "|"] = "|"
    tokens: Sequence[Token] = ()


class Highlighter:
    def __init__(self, read: LineReader) -> None:
        self._read = read
        self._lexer = PythonLexer(stripnl=False, ensurenl=False)
        self._lex = cache(lambda text: list(self._tokens(text)))

    def source(self, finding: Finding) -> list[Line]:
        """Its lines, with its span marked."""
        rows = marked_rows(finding, self._read(*finding.location[:2]))
        texts = [each[1].text for each in rows if each]
        indent = preview.shared_indent(texts)
        lines = []
        for each in rows:
            if each is None:
                lines.append(Line(None))
                continue
            row, (text, start, end) = each
            tokens = _marked(self._lex(text[indent:]), start - indent, end - indent)
            lines.append(Line(row, "|", list(tokens)))
        return lines

    def diff(self, fix: Fix) -> list[Line]:
        lines: list[Line] = []
        for hunk in preview.dedented(preview.hunks(fix, self._read)):
            lines += [Line(None)] * bool(lines)
            lines += (Line(row, sign, self._lex(text)) for row, sign, text in hunk.lines)
        return lines

    def _tokens(self, text: str) -> Iterator[Token]:
        for _, kind, value in self._lexer.get_tokens_unprocessed(text):
            style = next(STANDARD_TYPES[k] for k in kind.split()[::-1] if k in STANDARD_TYPES)
            yield Token("" if style in _PLAIN else style, value)


def _marked(tokens: Sequence[Token], start: int, end: int) -> Iterator[Token]:
    offset = 0
    for style, text, _ in tokens:
        first, last = max(start - offset, 0), max(end - offset, 0)
        parts = (text[:first], text[first:last], text[last:])
        yield from (Token(style, part, index == 1) for index, part in enumerate(parts) if part)
        offset += len(text)


@cache
def token_styles(theme: str) -> str:
    """The CSS that colours tokens in one of Pygments' themes."""
    formatter: Any = HtmlFormatter(style=theme)
    return "\n".join(formatter.get_token_style_defs("pre"))
