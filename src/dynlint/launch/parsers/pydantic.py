"""pydantic 2's conversion of plain data by annotation, in its default, lax mode.

A record's `settings` are its `model_config`, and a field's are the keywords of its `Field(...)`.
The caller runs validators. Constraints such as `gt` change no value, and aren't checked.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    DictType,
    EnumType,
    Field,
    ListType,
    LiteralType,
    Record,
    TupleType,
    Type,
    members_of,
    scalar_of,
)
from dynlint.launch.conversion import (
    Conversion,
    as_dict,
    member_by_value,
    mismatch,
    no_such,
    not_among,
)
from dynlint.launch.outcomes import NotUnderstood, Refused, is_plain

_UNFOLLOWED = (
    "alias_generator str_to_lower str_to_upper str_strip_whitespace coerce_numbers_to_str"
    " union_mode validate_by_alias"
)


def validate(value: object, annotation: Type) -> object:
    """A model's constructor or `model_validate`, which gives a `Bound`, or a `TypeAdapter`."""
    return _Values(keeps_values=False).convert(value, annotation)


class _Values(Conversion):
    true = ("1", "on", "t", "true", "y", "yes")
    false = ("0", "off", "f", "false", "n", "no")

    def __init__(self, keeps_values: bool) -> None:
        self.keeps_values = keeps_values

    def scalar(self, value: Any, kind: str) -> object:
        if kind == "bool" and type(value) in (int, float) and value in (0, 1):
            return bool(value)
        if kind == "int" and isinstance(value, str):
            value = re.sub(r"\.0+$", "", value.strip())
        is_fraction = kind == "int" and isinstance(value, float) and not value.is_integer()
        if is_fraction or (kind == "str" and not isinstance(value, str)):
            raise ValueError
        return super().scalar(value, kind)

    def literal(self, value: object, values: Sequence[object]) -> object:
        equal = [each for each in values if is_plain(each) and each == value]
        return equal[0] if equal else not_among(value, values)

    def member(self, value: object, enum: EnumType) -> object:
        found = member_by_value(value, enum)
        if found is None and enum.is_int:
            found = member_by_value(self.convert(value, "int"), enum)
        if found is None:
            return not_among(value, list(enum.members.values()))
        return enum.members[found.name] if self.keeps_values else found

    def items(self, value: object) -> Sequence[object]:
        return list(value) if isinstance(value, set) else super().items(value)

    def union(self, value: object, members: Sequence[Type]) -> object:
        """The member that the value fits best. Of models, that which takes the most fields."""
        ranked = sorted(members, key=lambda member: -_fit(value, member))
        best = super().union(value, ranked)
        for member in ranked if isinstance(best, Bound) else ():
            try:
                other = self.convert(value, member)
            except Refused:
                continue
            if isinstance(other, Bound) and isinstance(best, Bound):
                best = other if len(other.given) > len(best.given) else best
        return best

    def record(self, value: object, record: Record) -> object:
        config = record.settings
        inner = _Values(bool(config.get("use_enum_values")))
        left, given = dict(as_dict(value)), {}
        for name, field in record.fields.items():
            settings = {**config, **field.settings}
            if unfollowed := settings.keys() & _UNFOLLOWED.split():
                raise NotUnderstood(f"pydantic's `{min(unfollowed)}` isn't followed")
            if keys := [key for key in _keys(field, record) if key in left]:
                item = left.pop(keys[0])
                if settings.get("strict") and is_plain(item) and not _fit(item, field.type):
                    raise mismatch(item, f"strictly of the type of {name}")
                given[name] = inner.named(name, item, field.type)
            elif field.default is NO_DEFAULT:
                raise Refused(f"{name} is required")
            elif settings.get("validate_default") and is_plain(field.default):
                given[name] = inner.named(name, field.default, field.type)
        if left and config.get("extra") == "forbid":
            raise no_such(f"field of {record.name}", next(iter(left)), record.fields)
        return Bound(record, left | given if config.get("extra") == "allow" else given)


def _keys(field: Field, record: Record) -> list[str]:
    alias = field.settings.get("validation_alias") or field.settings.get("alias") or field.name
    if not isinstance(alias, str):
        raise NotUnderstood(f"the alias of {field.name} isn't known")
    takes_name = record.settings.get("populate_by_name") or record.settings.get("validate_by_name")
    return [alias, field.name] if takes_name else [alias]


def _fit(value: object, annotation: Type) -> int:
    """2 if the value is of just that type, 1 if strict mode would take it, and else 0."""
    if not is_plain(value):
        return 2
    if len(members := members_of(annotation)) > 1:
        return max(_fit(value, each) for each in members)
    match annotation, value:
        case LiteralType(values), _:
            return 2 * any(type(each) is type(value) and each == value for each in values)
        case ListType(item, kind), list() | tuple() | set() if type(value).__name__ == kind:
            return min((_fit(each, item) for each in value), default=2)
        case TupleType(items), tuple():
            return min(map(_fit, value, items), default=2)
        case DictType(_, item), dict():
            return min((_fit(each, item) for each in value.values()), default=2)
        case Record(), dict():
            return 1
    own = "none" if value is None else "path" if isinstance(value, PurePath) else scalar_of(value)
    if annotation == own:
        return 2
    return int(annotation == "any" or (annotation == "float" and type(value) is int))
