"""Follows `TORCH_LOGS=+dynamic`: which lines assumed something of a size that varies."""

from __future__ import annotations

import re
from typing import NamedTuple

from dynlint.triage.frames import Frame, frame_at, is_users

_GUARDS_KEPT = 500
_CREATED = re.compile(r"create_symbol (?P<symbol>s\d+) = \S+ for (?P<source>\S+)")
_PINNED = re.compile(r"set_replacement s\d+ = \d+ ")
_GUARD = re.compile(
    r"(?:eval|runtime_assert) (?!\[guard suppressed)(?P<test>.{1,600}?) \[guard added\] "
    r"(?:(?:at |(?P<code>.{0,400}?)  # )(?P<path>[^()#]{1,400}?):(?P<row>\d{1,9})"
    r" in (?P<function>\S+) )?"
    r"\((?P<asker>[^()]{1,400}):(?P<asker_row>\d{1,9}) in (?P<asker_function>[^()]+)\)"
)
# These logs cut from each path whatever it shares with torch's own folder.
_IN_TORCH = re.compile(
    r"_[a-z]|(?:__init__|functional|overrides|library)\.py|utils/(?:_|checkpoint)"
    r"|nn/(?:modules|attention|utils|functional)\b|(?:fx|autograd|distributions|masked|nested)/"
    r"|export/(?:_|dynamic_shapes|exported_program)|onnx/(?:_|symbolic)"
)
_SYMBOL = re.compile(r"\bs\d+\b")
_NARROW = re.compile(r"Eq\(.*, \d+\)$|Ne\((?:Python)?Mod\(.*, \d+\), 0\)$")
_INPUT_AXIS = re.compile(r"[LG]\['\w+'\]\S*?\.size\(\)\[\d+\]")


class Guard(NamedTuple):
    test: str
    """In terms of the inputs, where the log says what its symbols stand for."""
    place: Frame
    is_pythons: bool
    """The line's own Python asked, and not an operator that checks its arguments."""
    is_narrow: bool
    """It admits one value or one remainder, as opposed to a range."""


class SizeGuards:
    """The guards of one trace, held until it is known whether they made it fail."""

    def __init__(self) -> None:
        self._sources: dict[str, str] = {}
        self._guards: list[Guard] = []
        self._last_is_kept = False

    def read(self, text: str) -> bool:
        """Whether the line is one that this class follows."""
        if created := _CREATED.match(text):
            if len(self._sources) < _GUARDS_KEPT:
                self._sources[created["symbol"]] = created["source"]
        elif _PINNED.match(text):
            if self._last_is_kept:
                self._guards[-1] = self._guards[-1]._replace(is_narrow=True)
        elif found := _GUARD.match(text):
            guard = self._guard(found) if len(self._guards) < _GUARDS_KEPT else None
            self._guards += [guard] if guard else []
            self._last_is_kept = guard is not None
        else:
            return False
        return True

    def _guard(self, found: re.Match[str]) -> Guard | None:
        asker = frame_at(found["asker"], int(found["asker_row"]), found["asker_function"])
        place = asker
        if found["path"]:
            code = found["code"] or ""
            place = frame_at(found["path"], int(found["row"]), found["function"], code)
        if _IN_TORCH.match(place.path) or not is_users(place.path):
            return None
        if not _SYMBOL.search(test := found["test"]):  # a number that was read from data
            return None
        return Guard(
            _SYMBOL.sub(lambda symbol: self._sources.get(symbol[0], symbol[0]), test),
            place,
            is_pythons=place[:2] == asker[:2] or "_dynamo/" in asker.path,
            is_narrow=bool(_NARROW.match(test)),
        )

    def behind(self, violation: str) -> list[Guard]:
        """The guards that best account for a violated constraint. Forgets the others."""
        guards = self._take()
        named = _INPUT_AXIS.findall(violation)
        # A pinned dimension is mentioned by its name alone.
        if named and len(named) >= violation.count("- "):
            guards = [each for each in guards if any(axis in each.test for axis in named)] or guards
        ranges = [each for each in guards if not each.test.startswith("Ne(")]
        narrow = [each for each in guards if each.is_narrow]
        return narrow or [each for each in ranges if each.is_pythons] or ranges

    def unprompted(self) -> list[Guard]:
        """Those worth telling though nothing failed, as with `Dim.AUTO`. Forgets the others."""
        return [
            each
            for each in self._take()
            if each.is_narrow and each.is_pythons and not each.place.code.startswith("assert")
        ]

    def _take(self) -> list[Guard]:
        guards, self._guards, self._last_is_kept = self._guards, [], False
        return guards
