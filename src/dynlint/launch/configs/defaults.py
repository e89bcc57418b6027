"""Hydra's defaults lists: which configs are merged, in what order, and where each one goes.

A *group* is a folder of options, and a *package* is the dotted place in the result. Lists are
walked from their last entry to their first, because an `override` changes what an earlier entry
picks, however deep in other configs that entry lies.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dynlint.launch.configs.interpolation import Resolvers, expand
from dynlint.launch.configs.overrides import Override
from dynlint.launch.configs.structured import MISSING, is_interpolation
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain

_MAX_CONFIGS = 1000
_MAX_NESTING = 32
_OWN_GROUPS = "output launcher sweeper help hydra_help hydra_logging job_logging callbacks env"


class Config(NamedTuple):
    """A file, or a node of the ConfigStore."""

    tree: object
    package: str | None = None
    """What its `# @package` header says."""
    defaults: object = ()


class Piece(NamedTuple):
    package: str
    tree: object


@dataclass(frozen=True)
class _Entry:
    group: str
    """As written. For a config that is named by its path, the folder in that path."""
    option: object
    package: str | None = None
    is_choice: bool = True
    """Whether it is written `group: option`, and so can be overridden."""
    is_optional: bool = False
    is_override: bool = False


class _Place(NamedTuple):
    group: str
    package: str


_SELF = _Entry("", "_self_", is_choice=False)
_TOP = _Place("", "")


class DefaultsList:
    """`find` gives the config at a path such as "model/small", or None."""

    def __init__(
        self, find: Callable[[str], Config | None], resolvers: Resolvers, is_legacy: bool
    ) -> None:
        self._find, self._resolvers, self._is_legacy = find, resolvers, is_legacy
        self.choices: dict[str, object] = {}
        """The option that each group ended with."""
        self._overrides: dict[str, object] = {}
        self._deletions: dict[str, object] = {}
        self._used: set[tuple[str, str]] = set()
        self._merged: set[str] = set()
        self._left = _MAX_CONFIGS

    def pieces(self, name: str | None, overrides: Sequence[Override]) -> list[Piece]:
        """In the order of merging. `overrides` are those of the command that name a group."""
        added = []
        for each in overrides:
            key = each.key if each.package is None else f"{each.key}@{each.package}"
            if each.prefix == "~":
                self._deletions[key] = each.value
            elif each.prefix == "++" or not isinstance(each.value, (str, list)):
                raise Refused(f"{each.text}: a config group takes an option's name, and no ++")
            elif each.prefix == "+":
                added.append(_Entry(each.key, each.value, each.package))
            else:
                self._overrides[key] = each.value
        if name is None:
            found = self._expand(Config({}), _TOP, 0, added)
        else:
            found = self._visit(_named(name, None), _TOP, 0, added)
        own = [{group: None} for group in _OWN_GROUPS.split()]
        found = self._expand(Config({}, defaults=own), _Place("hydra", "hydra"), 0) + found
        for verb, keys in (("override", self._overrides), ("delete", self._deletions)):
            for key in keys:
                if (verb, key) not in self._used:
                    hint = f"; to add it, write +{key}={keys[key]}" * (verb == "override")
                    raise Refused(f"the defaults list has no {key} to {verb}{hint}")
        return found

    def _visit(
        self, entry: _Entry, parent: _Place, depth: int, added: Sequence[_Entry] = ()
    ) -> list[Piece]:
        self._left -= 1
        if self._left < 0 or depth > _MAX_NESTING:
            raise NotUnderstood("the defaults lists include each other, or too many configs")
        group, key = _group(entry, parent), self._key(entry, parent)
        if entry.is_choice:
            if key in self._deletions and self._deletions[key] in (None, entry.option):
                self._used.add(("delete", key))
                return []
            if self.choices.setdefault(key, entry.option) != entry.option:
                raise Refused(f"the defaults lists give {key} two options, and no `override`")
        if entry.option is None:
            return []
        if entry.option == MISSING:
            raise Refused(f"the config group {key} needs an option, as in {key}=NAME")
        path = posixpath.join(group, str(entry.option))
        if (config := self._find(path)) is None:
            # Hydra and its plugins bring options of their own, which only configure Hydra.
            if entry.is_optional or group.startswith("hydra/"):
                return []
            raise Refused(f"there is no config {path}")
        if entry.is_choice and not config.defaults:
            if key in self._merged:
                raise Refused(f"{key} is in the defaults lists twice")
            self._merged.add(key)
        place = _Place(group, self._package(entry, parent, config.package))
        return self._expand(config, place, depth, added)

    def _expand(
        self, config: Config, place: _Place, depth: int, added: Sequence[_Entry] = ()
    ) -> list[Piece]:
        if not isinstance(config.defaults, (list, tuple)):
            raise (Refused if is_plain(config.defaults) else NotUnderstood)("defaults is no list")
        entries = [self._entry(each) for each in config.defaults]
        if entries.count(_SELF) > 1:
            raise Refused("a defaults list has _self_ twice")
        follows_override = False
        for entry in entries:
            is_own = entry.group.startswith("hydra/")
            if entry.is_override:
                self._overrides.setdefault(self._key(entry, place), entry.option)
                follows_override |= not (is_own and self._is_legacy)
            elif follows_override and entry != _SELF:
                raise Refused("an `override` must come at the end of its defaults list")
        slots: list[list[Piece] | _Entry] = []
        for entry in reversed([*entries, *[_SELF] * (_SELF not in entries), *added]):
            if entry == _SELF:
                slots.append([Piece(place.package, config.tree)])
            elif not entry.is_override:
                slots.append(self._choose(entry, place, depth + 1))
        # An option such as `${model}` waits until the others of its list are chosen.
        done = [
            self._visit(self._filled(each), place, depth + 1) if isinstance(each, _Entry) else each
            for each in slots
        ]
        return [piece for each in reversed(done) for piece in each]

    def _choose(self, entry: _Entry, place: _Place, depth: int) -> list[Piece] | _Entry:
        if entry.is_choice and (key := self._key(entry, place)) in self._overrides:
            self._used.add(("override", key))
            entry = replace(entry, option=self._overrides[key])
        if isinstance(entry.option, list):
            found: list[Piece] = []
            for option in reversed(entry.option):
                one = _named(f"{entry.group}/{option}", entry.package)
                found[:0] = self._visit(replace(one, is_optional=entry.is_optional), place, depth)
            return found
        if is_interpolation(entry.option) or is_interpolation(entry.group):
            return entry
        return self._visit(entry, place, depth)

    def _filled(self, entry: _Entry) -> _Entry:
        text = (
            str(entry.option) if entry.is_choice else posixpath.join(entry.group, str(entry.option))
        )
        name = expand(text, self.choices, self._resolvers)
        if not isinstance(name, str):
            reason = name.reason if isinstance(name, Unknown) else "it gives no name"
            raise NotUnderstood(f"{text} in a defaults list isn't known: {reason}")
        return replace(entry, option=name) if entry.is_choice else _named(name, entry.package)

    def _entry(self, written: object) -> _Entry:
        if isinstance(written, str):
            path, at, package = written.partition("@")
            return _named(path, package if at else None)
        if not isinstance(written, dict) or len(written) != 1:
            raise NotUnderstood(f"{written!r} in a defaults list isn't understood")
        [(key, option)] = written.items()
        head, at, package = str(key).partition("@")
        *marks, group = head.split() or [""]
        names = option if isinstance(option, list) else [] if option is None else [option]
        if {*marks} - {"optional", "override"} or not all(type(each) is str for each in names):
            raise NotUnderstood(f"{written!r} in a defaults list isn't understood")
        is_override = "override" in marks or (self._is_legacy and group.startswith("hydra/"))
        return _Entry(
            group, option, package if at else None, True, "optional" in marks, is_override
        )

    def _package(self, entry: _Entry, parent: _Place, header: str | None = None) -> str:
        """The entry's own package wins over the config's header, and that over the group."""
        package = "" if entry.package == "_here_" else entry.package
        if package is None and header is not None and not (self._is_legacy and header == "_group_"):
            package = f"_global_.{header}"
        if package is None:
            package = entry.group.lstrip("/").replace("/", ".")
        if self._is_legacy:
            group = _group(entry, parent).replace("/", ".")
            package = package.replace("_group_", f"_global_.{group}")
            package = package.replace("_name_", str(entry.option))
        whole = ".".join(filter(None, (parent.package, package)))
        return whole.rpartition("_global_")[2].removeprefix(".")

    def _key(self, entry: _Entry, parent: _Place) -> str:
        """How an override names the entry."""
        group, package = _group(entry, parent), self._package(entry, parent)
        return group if package == group.replace("/", ".") else f"{group}@{package or '_global_'}"


def _named(path: str, package: str | None) -> _Entry:
    folder, name = posixpath.split(path)
    return _Entry(folder, name, package, is_choice=False)


def _group(entry: _Entry, parent: _Place) -> str:
    return posixpath.join(parent.group, entry.group).strip("/")
