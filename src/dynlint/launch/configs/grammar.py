"""The notation for values that Hydra's overrides and the arguments of OmegaConf's resolvers share:
numbers, `null`, bare and quoted text, `[lists]` and `{key: value}` dicts."""

from __future__ import annotations

import re
from collections.abc import Callable

from dynlint.launch.outcomes import NotUnderstood, Refused

_DIGITS = r"[0-9](?:_?[0-9])*"
_WHOLE = r"(?:0|[1-9](?:_?[0-9])*)"
_POINT = rf"(?:{_WHOLE}?\.{_DIGITS}|{_WHOLE}\.)"
_INT = re.compile(rf"[+-]?{_WHOLE}")
_FLOAT = re.compile(rf"[+-]?(?:(?:{_POINT}|{_WHOLE})e[+-]?{_DIGITS}|{_POINT}|inf|nan)", re.I)
_WORDS = {"null": None, "true": True, "false": False}
_BARE = re.compile(r"\\[\\()\[\]{}:=, \t]|[A-Za-z0-9_/\\+.$%*@?|: \t-]")
_MAX_DEPTH = 32


class Reader:
    """A cursor over one text. A subclass says what `${...}`, quotes and calls mean."""

    def __init__(self, text: str) -> None:
        self.text, self.at, self.depth = text, 0, 0

    def interpolation(self) -> object:
        raise NotImplementedError

    def quoted(self) -> object:
        raise NotImplementedError

    def call(self, name: str) -> object:
        raise self.error()

    def join(self, parts: list[object]) -> object:
        return "".join(map(str, parts))

    def error(self) -> Refused:
        return Refused(f"{self.text!r} can't be read from character {self.at + 1}")

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def match(self, pattern: str) -> str:
        """Moves past the pattern, if it is next, and gives its text."""
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def takes(self, sign: str) -> bool:
        return bool(self.match(rf"[ \t]*{re.escape(sign)}"))

    def series(self, read: Callable[[], object], end: str) -> list[object]:
        """What `read` finds between commas, up to the closing sign."""
        items: list[object] = []
        while not self.takes(end):
            if items and not self.takes(","):
                raise self.error()
            items.append(self.nested(read))
        return items

    def nested(self, read: Callable[[], object]) -> object:
        if self.depth > _MAX_DEPTH:
            raise NotUnderstood(f"a value is nested more than {_MAX_DEPTH} deep")
        self.depth += 1
        try:
            return read()
        finally:
            self.depth -= 1

    def element(self) -> object:
        self.match(r"[ \t]*")
        if self.sees("'", '"'):
            return self.quoted()
        if self.takes("["):
            return self.series(self.element, "]")
        if self.takes("{"):
            entries: dict[object, object] = {}
            self.series(lambda: self._entry(entries), "}")
            return entries
        if name := self.match(r"[A-Za-z_][\w-]*[ \t]*\("):
            return self.call(name[:-1].strip())
        return self._bare(is_key=False)

    def _entry(self, entries: dict[object, object]) -> None:
        self.match(r"[ \t]*")
        key = self._bare(is_key=True)
        if not self.takes(":"):
            raise self.error()
        entries[key] = self.element()

    def _bare(self, is_key: bool) -> object:
        parts: list[object] = []
        start = end = self.at
        kept = 0
        while not (is_key and self.sees(":", "${")):
            if self.sees("${"):
                parts.append(self.nested(self.interpolation))
            elif found := _BARE.match(self.text, self.at):
                self.at = found.end()
                parts.append(found[0][-1])
                if found[0].isspace():
                    continue
            else:
                break
            kept, end = len(parts), self.at
        if not kept:
            raise self.error()
        written = self.text[start:end]
        if written.lower() in _WORDS:
            return _WORDS[written.lower()]
        if _INT.fullmatch(written) and len(written) < 1000:
            return int(written)
        if _FLOAT.fullmatch(written):
            return float(written)
        return parts[0] if kept == 1 else self.join(parts[:kept])


def split_key(key: str) -> list[str]:
    """`a.b[0]` is "a", "b" and "0"."""
    return re.sub(r"\[([^\]]*)\]", r".\1", key).removeprefix("." * key.startswith("[")).split(".")
