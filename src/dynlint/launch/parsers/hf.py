"""transformers' `HfArgumentParser`, which adds one argparse option for each field.

A field's `settings` are its `metadata`. Leave out the fields that have `init=False`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    EnumType,
    Field,
    ListType,
    LiteralType,
    Record,
    Type,
    members_of,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import Conversion
from dynlint.launch.outcomes import Refused, Unknown
from dynlint.launch.parsers import argparse
from dynlint.launch.parsers.argparse import Call
from dynlint.source import disk

_NOT_GIVEN = Unknown("not given")


class Parsed(NamedTuple):
    records: list[Bound]
    others: dict[str, object]
    """The values of options that the program added itself."""
    extra: list[str]


def parse(
    records: Sequence[Record],
    arguments: Sequence[str],
    context: Context,
    *,
    added: Sequence[Call] = (),
    allows_extra: bool = False,
) -> Parsed:
    """`parse_args_into_dataclasses`. `added` are the program's own calls of `add_argument` and
    `set_defaults`, each with 0 as its receiver."""
    calls = [Call(None, "ArgumentParser")]
    for record in records:
        calls += (call for field in record.fields.values() for call in _options(field))
    if context.argv:
        beside = context.absolute(os.path.splitext(context.argv[0])[0] + ".args")
        arguments = [*(context.text(beside).split() if disk.is_file(beside) else ()), *arguments]
    values, extra = argparse.parse(
        [*calls, *added], 0, arguments, context, allows_extra=allows_extra
    )
    bound = [
        Bound(
            each, {n: v for n in each.fields if (v := values.pop(n, _NOT_GIVEN)) is not _NOT_GIVEN}
        )
        for each in records
    ]
    return Parsed(bound, values, extra)


def parse_dict(
    records: Sequence[Record], values: Mapping[str, object], allows_extra: bool = False
) -> list[Bound]:
    """`parse_dict`, and so `parse_json_file` and `parse_yaml_file`. Nothing is converted."""
    unused = [str(name) for name in values if not any(name in each.fields for each in records)]
    if unused and not allows_extra:
        raise Refused(f"no dataclass has the keys {', '.join(unused)}")
    return [Bound(each, {n: v for n, v in values.items() if n in each.fields}) for each in records]


def _options(field: Field) -> list[Call]:
    keywords = {name: held for name, held in field.settings.items() if name != "markers"}
    aliases = keywords.pop("aliases", ())
    names = list(dict.fromkeys([field.name, field.name.replace("_", "-")]))
    members = members_of(field.type)
    annotation = members[0]
    if len(members) > 1:
        annotation = (
            members[0] if members[1] == ("none" if "none" in members else "str") else members[1]
        )
    has_default = field.default is not NO_DEFAULT
    keywords |= {"default": _NOT_GIVEN} if has_default else {"required": True}
    if annotation == "bool":
        keywords.pop("required", None)
        if len(members) == 1 or (has_default and field.default is not None):
            keywords |= {"nargs": "?", "const": True}
        keywords.setdefault("default", False if len(members) == 1 else None)
    elif isinstance(annotation, ListType) and annotation.kind == "list":
        annotation, keywords["nargs"] = annotation.item, "+"
    elif isinstance(annotation, EnumType):
        annotation = LiteralType(tuple(annotation.members.values()))
    if isinstance(field.default, str):  # argparse converts a default that is text.
        keywords["default"] = (
            field.default if annotation in ("int", "float", "path") else _NOT_GIVEN
        )
    keywords["type"] = _converter(annotation)
    flags = [*(f"--{e}" for e in names), *([aliases] if isinstance(aliases, str) else aliases)]
    calls = [Call(0, "add_argument", flags, keywords)]
    if field.default is True and annotation == "bool":
        negative = [f"--no_{field.name}", f"--no-{names[-1]}"]
        calls.append(
            Call(0, "add_argument", negative, {"action": "store_false", "dest": field.name})
        )
    return calls


class _Values(Conversion):
    true, false = ("yes", "true", "t", "y", "1"), ("no", "false", "f", "n", "0")


def _converter(annotation: Type) -> Callable[[str], object]:
    def convert(text: str) -> object:
        if isinstance(annotation, (str, LiteralType)) and annotation != "any":
            return _Values().convert(text, annotation)
        return Unknown(f"it isn't known what {text!r} is converted to")

    return convert
