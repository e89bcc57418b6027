"""Hydra's override grammar, and what an override of a value does to the config."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from dynlint.launch.configs import trees
from dynlint.launch.configs.grammar import Reader, split_key
from dynlint.launch.configs.interpolation import Resolvers, key_in, lookup, resolve
from dynlint.launch.configs.structured import is_missing
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown

_OVERRIDE = re.compile(r"(~|\+\+|\+|)([\w$./-]+)(?:@([\w$.-]*))?(?:=(.*))?", re.ASCII | re.DOTALL)


@dataclass(frozen=True)
class Override:
    text: str
    prefix: str
    key: str
    package: str | None
    value: object


def parse_override(text: str) -> Override:
    found = _OVERRIDE.fullmatch(text)
    if not found or (found[4] is None and found[1] != "~"):
        raise Refused(f"{text!r} is no override, which is written key=value")
    value: object = None if found[4] is None else ""
    if found[4] and found[4].strip():
        reader = _Value(found[4])
        value = reader.element()
        if reader.takes(","):
            raise Refused(f"{text!r} gives several values; write a list as [a,b], or quote a text")
        if found[4][reader.at :].strip():
            raise reader.error()
    return Override(text, found[1], found[2], found[3], value)


def apply(override: Override, tree: object, resolvers: Resolvers) -> object:
    key, value = override.key, override.value
    if override.package is not None:
        raise Refused(f"{override.text}: there is no config group {key}")
    if override.prefix in ("~", "+"):
        *parts, last = split_key(key)
        parent = lookup(tree, parts, resolvers)
        node: Any = parent and parent.value
        if isinstance(node, Unknown):
            raise NotUnderstood(f"{override.text}: {node.reason}")
        held = key_in(node, last)
        is_unset = held is None or is_missing(node[held])
        old = None if is_unset else resolve(tree, [*parts, last], resolvers)
        if override.prefix == "+" and old is not None and not isinstance(value, (dict, list)):
            raise Refused(f"{override.text}: {key} is already set; write it with no + or with ++")
        if override.prefix == "~":
            if old is None or not (value is None or isinstance(old, Unknown) or value == old):
                raise Refused(f"{override.text}: there is no such value to delete")
            tree = trees.copied(tree)
            parent = lookup(tree, parts, resolvers)
            node = parent and parent.value
            del node[held]
            return tree
    try:
        adds = bool(override.prefix) or key.startswith("hydra.")
        return trees.update(tree, key, value, resolvers, is_struct=True, force_add=adds)
    except Refused as error:
        raise Refused(f"{override.text}: {error}") from None


class _Value(Reader):
    def interpolation(self) -> object:
        """It stays text, to be resolved when it is read."""
        if not (text := self.match(r"\$\{[^}]+\}")):
            raise self.error()
        return text

    def quoted(self) -> object:
        quote = self.text[self.at]
        if not (text := self.match(rf"{quote}(?:\\[\s\S]|[^\\{quote}])*{quote}")):
            raise self.error()
        # Backslashes escape only the quote, and each other just before it.
        return re.sub(rf"\\+(?={quote})", lambda run: run[0][: len(run[0]) // 2], text)[1:-1]

    def call(self, name: str) -> object:
        raise NotUnderstood(f"{name}(...) in an override makes a sweep or a cast")
