"""draccus, which reads each value as YAML, lays the options over a config file, and then decodes.

A `ChoiceRegistry` is a `ClassType` whose `find` looks up a registered name. A nested record that is
given any field starts from its class's defaults, and not from the field's default instance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from dynlint.launch import data
from dynlint.launch.annotations import (
    ClassType,
    DictType,
    EnumType,
    Record,
    Type,
    members_of,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import Conversion, as_dict, member_by_value, mismatch
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown
from dynlint.launch.parsers.words import Words, no_option


def parse(
    config: Record | ClassType,
    arguments: Sequence[str],
    context: Context,
    config_path: str | None = None,
) -> object:
    """`draccus.parse`, and what `draccus.wrap` passes. It gives a `Bound`."""
    words, given = Words(arguments), {}
    while words:
        name, attached = words.option()
        if not name.startswith("--") or name == "--help":
            raise no_option(name, ())
        given[name[2:]] = words.value(name, attached)
    path = given.pop("config_path", config_path)
    tree: Any = {} if path is None else _load(path, context)
    options: dict[str, Any] = {}
    for key, text in given.items():
        value = text and data.parse(text, "yaml", f"the value of --{key}")
        if isinstance(value, str) and value.startswith("include"):
            value = _load(value[len("include ") :], context)
        if len(parts := key.split(".")) > data.MAX_DEPTH:
            raise NotUnderstood("an option is nested too deeply")
        for part in reversed(parts):
            value = {part: value}
        options = _merged(options, value)
    if path is not None and "&" in context.text(path):
        _check_unshared(tree, options, list(_mappings(tree)))
    decoded = decode(config, _merged(tree, options), context)
    for key in given:
        _check_named(config, key)
    return decoded


def decode(annotation: Type, value: object, context: Context) -> object:
    """`draccus.decode`."""
    return _Values(context).convert(value, annotation)


def _load(path: str, context: Context) -> object:
    return context.load(path, data.format_of(path))


def _merged(old: object, new: object) -> Any:
    if isinstance(old, Unknown) and isinstance(new, dict):
        return old
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _mappings(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mappings(item)


def _check_unshared(tree: object, options: object, mappings: list[object]) -> None:
    """draccus merges in place, so an option also changes each YAML alias of the mapping."""
    if isinstance(tree, dict) and isinstance(options, dict):
        if mappings.count(tree) > 1:
            raise NotUnderstood("an option changes a mapping that a YAML alias may share")
        for key, value in options.items():
            _check_unshared(tree.get(key), value, mappings)


def _check_named(annotation: Type, key: str) -> None:
    """Only fields have options: the keys of a dict have none."""
    for part in key.split("."):
        owners = [e for e in members_of(annotation) if isinstance(e, (Record, ClassType, Unknown))]
        if not owners:
            raise no_option(f"--{key}", ())
        if (
            len(owners) > 1
            or not isinstance(owner := owners[0], Record)
            or part not in owner.fields
        ):
            return
        annotation = owner.fields[part].type


class _Values(Conversion):
    def __init__(self, context: Context) -> None:
        self.context = context

    def scalar(self, value: Any, kind: str) -> object:
        if value is None:
            return None
        if kind == "bool" and not (isinstance(value, bool) or value in ("true", "false")):
            raise ValueError
        if kind == "int" and isinstance(value, float):
            raise ValueError
        return super().scalar(value, kind)

    def member(self, value: object, enum: EnumType) -> object:
        return member_by_value(value, enum) or super().member(value, enum)

    def mapping(self, value: object, annotation: DictType) -> object:
        """A list of pairs will do."""
        if isinstance(value, list) and all(type(e) is list and len(e) == 2 for e in value):
            value = {str(key): item for key, item in value}
        return super().mapping(value, annotation)

    def subclass(self, value: object, base: ClassType) -> object:
        fields = dict(as_dict(value))
        if (name := fields.pop("type", None)) is None and base.default is None:
            raise Refused(f"a `type` must say which {base.name} is meant")
        if isinstance(name, Unknown):
            return name
        if (record := base.default if name is None else base.find(str(name))) is None:
            raise mismatch(name, f"a registered {base.name}")
        return self.record(fields, record)

    def missing(self, name: str) -> object:
        return self.context.missing(name)
