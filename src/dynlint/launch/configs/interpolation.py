"""Reads a value out of a tree, and fills in its `${...}` as OmegaConf does.

OmegaConf resolves at each read, so a program can change what an interpolation gives. The tree is
therefore never rewritten: each read is a function of the tree as it stands and of a path. A value
that can't be resolved is `Unknown`, and spoils nothing else.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple, TypeAlias

from dynlint.launch.configs.grammar import Reader, split_key
from dynlint.launch.configs.structured import (
    TYPED,
    Structured,
    is_interpolation,
    is_missing,
    type_of,
)
from dynlint.launch.data import MAX_DEPTH, MAX_VALUES
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown

Path: TypeAlias = tuple[Any, ...]
_MAX_TEXT = 100_000
_MAX_CHAIN = 24


@dataclass(frozen=True)
class Resolvers:
    variables: Mapping[str, object] = field(default_factory=dict)
    """For `oc.env`."""
    hydra: dict[str, object] | None = None
    """For `${hydra:...}`: what `compose` knows of Hydra's own node."""
    custom: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Those that the program registers. Each is called with the interpolation's arguments."""


class Found(NamedTuple):
    value: object
    """A dict or a list is the tree's own, with the interpolations in it still unresolved."""
    path: Path | None
    """Where the value really lies, or None if it was computed."""


def lookup(tree: object, path: Sequence[object], resolvers: Resolvers) -> Found | None:
    """One read, such as `config.a.b`. None if there is no such key."""
    try:
        return _Reading(tree, resolvers).follow(Found(tree, ()), path)
    except (Refused, NotUnderstood) as error:
        return Found(Unknown(str(error)), None)


def resolve(tree: object, path: Sequence[object], resolvers: Resolvers) -> object:
    """A copy of all that lies at the path, with nothing left to fill in."""
    if (found := lookup(tree, path, resolvers)) is None:
        return Unknown(f"the config has no {_dotted(path)}")
    try:
        return _Reading(tree, resolvers).whole(found)
    except _TooLarge as error:
        return Unknown(str(error))


def expand(text: str, tree: object, resolvers: Resolvers) -> object:
    """What a text would give if it stood at the top of the tree. Raises if it can't be resolved."""
    return _Template(text, _Reading(tree, resolvers), ()).read().value


def key_in(node: object, key: object) -> Any:
    """The key or index that a part of a dotted path means, or None if the node lacks it."""
    if isinstance(node, dict) and key in node:
        return key
    if not re.fullmatch(r"-?[0-9]{1,18}", str(key)):
        return None
    number = int(str(key))
    if isinstance(node, list):
        return number % len(node) if -len(node) <= number < len(node) else None
    return number if isinstance(node, dict) and number in node else None


def _dotted(path: Sequence[object]) -> str:
    return ".".join(map(str, path))


class _TooLarge(NotUnderstood):
    """References can make a small tree stand for a huge one."""


class _Unset(Refused):
    """A `???` was read."""


class _Reading:
    def __init__(self, tree: object, resolvers: Resolvers) -> None:
        self.tree, self.resolvers = tree, resolvers
        self.steps = MAX_VALUES
        self.open: list[Path] = []

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise _TooLarge(f"the config's interpolations take over {MAX_VALUES:,} steps")

    def follow(self, start: Found, keys: Sequence[object]) -> Found | None:
        found = start
        for part in keys:
            if isinstance(found.value, Unknown):
                return found
            if not isinstance(found.value, (dict, list, str, int, float, type(None))):
                raise NotUnderstood(f"{part} is read from a value that isn't known")
            if (key := key_in(found.value, part)) is None:
                return None
            found = self.child(found, key)
        return found

    def child(self, parent: Found, key: Any) -> Found:
        self.spend()
        node: Any = parent.value
        value = node[key]
        if parent.path is None:
            return Found(value, None)
        path = (*parent.path, key)
        if is_missing(value):
            raise _Unset(f"{_dotted(path)} is ???, and nothing gives it a value")
        if not is_interpolation(value):
            return Found(value, path)
        if path in self.open or len(self.open) > _MAX_CHAIN:
            raise NotUnderstood(f"{_dotted(path)} leads back to itself, or through too many others")
        self.spend(len(value))
        self.open.append(path)
        try:
            found = _Template(value, self, parent.path).read()
        finally:
            self.open.pop()
        if isinstance(node, Structured) and not isinstance(found.value, (dict, list)):
            return Found(TYPED.convert(found.value, type_of(node, key, "any")), None)
        return found

    def whole(self, found: Found, above: Sequence[Path] = ()) -> object:
        if not isinstance(node := found.value, (dict, list)):
            return node
        if (found.path is not None and found.path in above) or len(above) > MAX_DEPTH:
            return Unknown(f"{_dotted(found.path or ())} holds itself")
        inside = (*above, ("",) if found.path is None else found.path)

        def item(key: object) -> object:
            try:
                return self.whole(self.child(found, key), inside)
            except _TooLarge:
                raise
            except (Refused, NotUnderstood) as error:
                return Unknown(str(error))

        if isinstance(node, list):
            return [item(index) for index in range(len(node))]
        entries = {key: item(key) for key in node}
        return Structured(node.record, entries) if isinstance(node, Structured) else entries

    def select(self, key: str, parent: Path) -> Found | None:
        """Leading dots count up from the node that holds the interpolation."""
        rest = key.lstrip(".")
        if (dots := len(key) - len(rest)) > len(parent) + 1:
            raise Refused(f"${{{key}}} leads above the top of the config")
        start = parent[: len(parent) + 1 - dots] if dots else ()
        return self.follow(Found(self.tree, ()), [*start, *(split_key(rest) if rest else ())])

    def call(self, name: str, arguments: list[object], parent: Path) -> Found:
        if name in self.resolvers.custom:
            return Found(self.resolvers.custom[name](*arguments), None)
        match name, arguments:
            case "oc.env", [str(variable), *default] if len(default) < 2:
                if variable in self.resolvers.variables:
                    return Found(self.resolvers.variables[variable], None)
                if not default:
                    raise NotUnderstood(f"{variable} isn't set; begin the command with {variable}=")
                return Found(None if default[0] is None else _text(default), None)
            case "oc.select", [str(key), *default] if len(default) < 2:
                try:
                    found = self.select(key, parent)
                except _Unset:
                    found = None
                return found or Found(default[0] if default else None, None)
            case "oc.decode", [None]:
                return Found(None, None)
            case "oc.decode", [str(text)]:
                reader = _Template(text, self, parent)
                value = reader.element()
                if reader.text[reader.at :].strip():
                    raise reader.error()
                return Found(value, None)
            case "oc.create", [dict() | list() as node]:
                return Found(node, None)
            case "hydra", [str(key)] if self.resolvers.hydra is not None:
                top = {**self.tree} if isinstance(self.tree, dict) else {}
                inner = _Reading({**top, "hydra": self.resolvers.hydra}, self.resolvers)
                inner.open, inner.steps = self.open, self.steps // 8
                self.spend(100)
                found = inner.select(f"hydra.{key}", ())
                if found and not isinstance(found.value, dict):
                    return Found(inner.whole(found), None)
                raise NotUnderstood(f"only a run can tell ${{hydra:{key}}}")
        for argument in arguments:
            if isinstance(argument, Unknown):
                return Found(argument, None)
        raise NotUnderstood(f"only a run can tell what the resolver {name} gives")


class _Template(Reader):
    """One text with interpolations, which is evaluated as it is read."""

    def __init__(self, text: str, reading: _Reading, parent: Path) -> None:
        super().__init__(text)
        self.reading, self.parent = reading, parent

    def read(self) -> Found:
        parts = self._parts("")
        if len(parts) == 1 and isinstance(parts[0], Found):
            return parts[0]
        return Found(_text(parts), None)

    def interpolation(self) -> object:
        return self.reading.whole(self._found())

    def quoted(self) -> object:
        return _text(self._parts(self.match("['\"]")))

    def join(self, parts: list[object]) -> object:
        return _text(parts)

    def _parts(self, quote: str) -> list[object]:
        parts: list[object] = []
        special = r"\$\{" + (f"|{quote}" if quote else "")
        while not (self.match(quote) if quote else self.at == len(self.text)):
            # Backslashes escape only what is special, and each other just before it.
            if slashes := self.match(rf"\\+(?={special})"):
                parts.append("\\" * (len(slashes) // 2))
                parts += [self.match(special)] if len(slashes) % 2 else []
            elif self.sees("${"):
                parts.append(self.nested(self._found))
            elif text := self.match(rf"\\+|[^\\${quote}]+|\$"):
                parts.append(text)
            else:
                raise self.error()
        return parts

    def _found(self) -> Found:
        self.match(r"\$\{[ \t]*")
        pieces: list[object] = []
        while piece := (
            self.nested(self._found) if self.sees("${") else self.match(r"[^\\{}():'\" \t$]+|\$")
        ):
            pieces.append(piece)
        name = _text(pieces)
        if isinstance(name, Unknown):
            raise NotUnderstood(name.reason)
        if self.takes(":"):
            return self.reading.call(name, self.series(self._argument, "}"), self.parent)
        if not name or not self.takes("}"):
            raise self.error()
        if (found := self.reading.select(name, self.parent)) is None:
            raise Refused(f"${{{name}}} names no key of the config")
        return found

    def _argument(self) -> object:
        self.match(r"[ \t]*")
        return "" if self.sees(",", "}") else self.element()


def _text(parts: Sequence[object]) -> str | Unknown:
    values = [each.value if isinstance(each, Found) else each for each in parts]
    for value in values:
        if isinstance(value, Unknown):
            return value
        if not _is_printable(value):
            return Unknown("a text is made from a value that isn't known")
    if len(text := "".join(map(str, values))) > _MAX_TEXT:
        raise NotUnderstood(f"an interpolated text has over {_MAX_TEXT:,} characters")
    return text


def _is_printable(value: object) -> bool:
    if isinstance(value, (dict, list)):
        return all(map(_is_printable, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, (str, int, float, PurePath))
