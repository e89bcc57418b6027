"""A forgiving scanner for Python 3.14, which the running `tokenize` may not know.

It works on UTF-8 bytes, so its offsets are those of `ast`. It never rejects input.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""
      (?P<comment>\#[^\n]*)
    | (?P<string>(?i:[rbuft]|br|rb|[ft]r|r[ft])?(?:'''|\"\"\"|'|"))
    | (?P<word>[\w\x80-\xff]+)
    | (?P<open>[(\[{])
    | (?P<close>[)\]}])
    | (?P<continuation>\\\n)
    | (?P<newline>\n)
    | (?P<operator>\*\*|[!=<>]=|\S)
    """,
    re.VERBOSE,
)
_STRING_STOP = {
    b"'": re.compile(rb"\\.|'|(?=\n)", re.DOTALL),
    b'"': re.compile(rb'\\.|"|(?=\n)', re.DOTALL),
    b"'''": re.compile(rb"\\.|'''", re.DOTALL),
    b'"""': re.compile(rb'\\.|"""', re.DOTALL),
}
_TEMPLATE_STOP = re.compile(rb"""\\N\{[\w -]+\}|\\[^{}]|[{}'"\n]""")
_RAW_TEMPLATE_STOP = re.compile(rb"""\\[^{}]|[{}'"\n]""")
_OPENING = re.compile(rb"""(\w*)('''|\"\"\"|'|")""")
_CONVERSION = re.compile(rb"(?:\s|#[^\n]*)*(?:!([rsa])(?:\s|#[^\n]*)*)?")


class Token(NamedTuple):
    kind: str
    """comment, string, template (an f- or t-string), word, open, close, newline or operator."""
    start: int
    end: int


class Text(NamedTuple):
    """The literal part of an f- or t-string."""

    start: int
    end: int


class Field(NamedTuple):
    """A replacement field. Its expression runs from after the brace to `expression_end`."""

    start: int
    end: int
    expression_end: int
    echo_end: int
    """Where the text that `{x=}` prints ends; 0 without the equals sign."""
    conversion: int
    spec: list[Text | Field] | None


class Template(NamedTuple):
    prefix: bytes
    parts: list[Text | Field]
    end: int
    well_formed: bool


def tokens(data: bytes, at: int = 0) -> Iterator[Token]:
    """Line ends inside brackets are left out, so `newline` ends a logical line."""
    depth = 0
    while match := _TOKEN.search(data, at):
        kind, start, at = match.lastgroup or "", match.start(), match.end()
        if kind == "string":
            prefix = match[0].rstrip(b"'\"").lower()
            if b"f" in prefix or b"t" in prefix:
                kind, at = "template", scan_template(data, start).end
            else:
                at = _string_end(data, at, match[0][len(prefix) :])
        elif kind == "open":
            depth += 1
        elif kind == "close":
            depth = max(depth - 1, 0)
        elif kind == "continuation" or (kind == "newline" and depth):
            continue
        yield Token(kind, start, at)


def scan_template(data: bytes, start: int) -> Template:
    """Splits the f- or t-string that starts at `start`."""
    opening = _OPENING.match(data, start)
    assert opening is not None
    scanner = _TemplateScanner(data, opening[2], raw=b"r" in opening[1].lower())
    parts, end = scanner.parts(opening.end(), in_spec=False)
    return Template(opening[1].lower(), parts, end, scanner.well_formed)


def _string_end(data: bytes, at: int, quote: bytes) -> int:
    for stop in _STRING_STOP[quote].finditer(data, at):
        if not stop[0].startswith(b"\\"):
            return stop.end()
    return len(data)


class _TemplateScanner:
    def __init__(self, data: bytes, quote: bytes, raw: bool) -> None:
        self.data = data
        self.quote = quote
        self.stops = _RAW_TEMPLATE_STOP if raw else _TEMPLATE_STOP
        self.well_formed = True

    def parts(self, at: int, in_spec: bool) -> tuple[list[Text | Field], int]:
        """Scans to the closing quote, or in a format spec to the closing brace."""
        data = self.data
        parts: list[Text | Field] = []
        text = at
        while self.well_formed and (stop := self.stops.search(data, at)):
            found, here, at = stop[0], stop.start(), stop.end()
            if found in (b"{", b"}") and not in_spec and data.startswith(found, at):
                parts.append(Text(text, at))
                text = at = at + 1
            elif found == b"{":
                parts += [Text(text, here), self._field(here)]
                text = at = parts[-1].end
            elif found == b"}" or data.startswith(self.quote, here):
                self.well_formed = in_spec == (found == b"}")
                return [*parts, Text(text, here)], at if found == b"}" else here + len(self.quote)
            elif found == b"\n" and len(self.quote) == 1 and not in_spec:
                self.well_formed = False
                return parts, here
        end = len(data) if self.well_formed else at
        self.well_formed = False
        return parts, end

    def _field(self, start: int) -> Field:
        data = self.data
        stop = self._expression_end(start + 1)
        echoes = data.startswith(b"=", stop)
        tail = _CONVERSION.match(data, min(stop + echoes, len(data)))
        assert tail is not None
        at = tail.end()
        echo_end = (tail.start(1) - 1 if tail[1] else at) if echoes else 0
        spec = None
        if data.startswith(b":", at):
            spec, at = self.parts(at + 1, in_spec=True)
        elif data.startswith(b"}", at):
            at += 1
        else:
            self.well_formed = False
        return Field(start, at, stop, echo_end, tail[1][0] if tail[1] else -1, spec)

    def _expression_end(self, at: int) -> int:
        depth = 0
        for kind, start, end in tokens(self.data, at):
            if not depth and (kind == "close" or self.data[start:end] in (b"!", b":", b"=")):
                return start
            depth += (kind == "open") - (kind == "close")
        return len(self.data)
