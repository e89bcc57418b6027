"""Which names a file defines and mentions, judged from its text. Each errs towards more."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator

from dynlint.semantic.search.imports import without_imports

_NAME = r"[^\W\d]\w*"
_WORD = re.compile(_NAME)
_ATTRIBUTES = (re.compile(rf"\. *({_NAME})"), re.compile(rf"getattr\([^,]*,\s*.({_NAME})"))
_CHAIN = re.compile(rf"\.?{_NAME}(?:\s*\.\s*{_NAME})*")
_GETATTR = re.compile(r"getattr\(\s*([\w.]+),\s*[\"'](\w+)[\"']")
_STRING_OR_COMMENT = re.compile(
    r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*(?:""")?'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*(?:''')?"
    r'|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
    r"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"
    r"|#[^\n]*",
    re.DOTALL,
)
_FORMAT_FIELD = re.compile(r"\{([^{}\n]*)\}")
# With every line of its body: those that are deeper, blank, or close its signature.
_DEFINITION = re.compile(
    rf"\n([ \t\f]*)(?:async +)?(?:def|class)[ \t]+({_NAME}).*(?:\n(?:\1[ \t)\]].*|[ \t]*(?=\n)))*"
)
_DECLARED_GLOBAL = re.compile(r"global[ \t]+([\w \t,]+)")
_BOUND_BY_KEYWORD = re.compile(r"\bas\s+(\w+)|^\s*for\b([\w\s,()]+)|(\w+)\s*:=")
_ASSIGNS = re.compile(r"(?<![=!<>:])=(?!=)")
_ATTRIBUTE_OR_ITEM = re.compile(r"\w[.\[(]")
_ONE_LINE_ASSIGNMENT = re.compile(r"\n(\w+) *=([^\n]*)")


def defined_names(code: bytes) -> frozenset[str]:
    """What the module's top level binds, other than by importing."""
    text = _STRING_OR_COMMENT.sub(" ", _text(code))
    pieces = _DECLARED_GLOBAL.findall(text)
    for line in _statement_starts(_DEFINITION.sub(r"\n\2 = 0", text)):
        pieces += map(" ".join, _BOUND_BY_KEYWORD.findall(line))
        pieces += _targets(line)
    # `__version__` and `__all__` hold no code, and half of a project may import them.
    names = _WORD.findall(" ".join(pieces))
    return frozenset(name for name in names if name[:2] != "__" and not keyword.iskeyword(name))


def used_words(code: bytes) -> frozenset[str]:
    """The words by which a file may use what it imports.

    Imports, `__all__` and lazy-import tables only pass a name on, and a file that makes its own
    `logger` does not use the one that a star import brought.
    """
    text = _STRING_OR_COMMENT.sub(_formatted_code, _text(code))
    words = set(_WORD.findall(text))
    for match in _ONE_LINE_ASSIGNMENT.finditer(text):
        name, value = match.groups()
        is_whole = _depth_change(value) == 0 and not value.endswith("\\")
        if is_whole and name not in _WORD.findall(value) and text.find(name) == match.start(1):
            words.discard(name)
    return frozenset(words)


def attribute_words(code: bytes) -> frozenset[str]:
    """A quick bound on the attributes in `dotted_chains`, with those in strings and comments."""
    text = code.decode(errors="replace")
    return frozenset(word for pattern in _ATTRIBUTES for word in pattern.findall(text))


def dotted_chains(code: bytes) -> frozenset[str]:
    """Each `a`, `a.b.c` and `getattr(a, "b")`, without spaces. `f().b` gives `f` and `.b`."""
    text = _STRING_OR_COMMENT.sub(_formatted_code, _GETATTR.sub(r"(\1.\2", _text(code)))
    chains = set(_CHAIN.findall(text))
    return frozenset("".join(chain.split()) for chain in chains)


def _text(code: bytes) -> str:
    return "\n" + without_imports(code).decode(errors="replace")


def _formatted_code(match: re.Match[str]) -> str:
    prefix = match.string[max(match.start() - 2, 0) : match.start()].lower()
    fields = _FORMAT_FIELD.findall(match[0]) if "f" in prefix and match[0][0] != "#" else ()
    return f" {' '.join(fields)} "


def _statement_starts(text: str) -> Iterator[str]:
    """The lines that don't begin inside brackets."""
    depth = 0
    for line in text.split("\n"):
        if depth <= 0 or line[:1].isalpha():
            depth = 0
            yield line
        depth += _depth_change(line)


def _depth_change(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def _targets(line: str) -> Iterator[str]:
    """The names on the left in `a, b = c = value(d=1)`, `a: T = 1` and `try: a = 1`."""
    for statement in line.split(";"):
        for part in _ASSIGNS.split(statement)[:-1]:
            if _depth_change(part) > 0:
                break
            first, _, rest = part.partition(":")
            words = first.split()
            target = rest.partition(":")[0] if words and keyword.iskeyword(words[0]) else first
            if not _ATTRIBUTE_OR_ITEM.search(target):
                yield target
