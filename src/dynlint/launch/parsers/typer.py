"""typer, which makes click's parameters from a function's signature.

A field's `settings` are the keywords of its `typer.Option` or `typer.Argument`, with `marker` set
to "Option" or "Argument" and the names in `param_decls`. Its default is the one inside that marker.
Leave out a parameter of type `typer.Context`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    Commands,
    CustomType,
    EnumType,
    Field,
    ListType,
    LiteralType,
    Record,
    TupleType,
    Type,
    without_none,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import member_by_value
from dynlint.launch.outcomes import Unknown
from dynlint.launch.parsers import click, pydantic


def parse(command: Record | Commands, arguments: Sequence[str], context: Context) -> list[Bound]:
    """As `click.parse`. An app with one command and no callback is given as that command."""
    originals: dict[Record, Record] = {}

    def translated(each: Record | Commands) -> Record | Commands:
        if isinstance(each, Commands):
            own = each.own and translated(each.own)
            assert not isinstance(own, Commands)
            return Commands(
                {name: translated(member) for name, member in each.members.items()}, own
            )
        made = replace(each, expand=lambda: [_parameter(field) for field in each.parameters])
        originals[made] = each
        return made

    found = []
    for bound in click.parse(translated(command), arguments, context):
        record = originals[bound.record]
        given = {
            name: None if value == () and field.default is None else _restored(value, field.type)
            for name, value in bound.given.items()
            for field in [record.fields[name]]
        }
        found.append(Bound(record, given, bound.rest))
    return found


def _parameter(field: Field) -> Field:
    keywords = {**field.settings, "required": field.default is NO_DEFAULT}
    keywords |= {} if field.default is NO_DEFAULT else {"default": field.default}
    annotation = without_none(field.type)
    item = annotation.item if isinstance(annotation, ListType) else annotation
    keywords["type"] = _as_text(item)
    if keywords.get("parser") or keywords.get("click_type"):
        keywords["type"] = Unknown(f"{field.name} has a parser of the program's")
    marker = keywords.get("marker", "Argument" if field.default is NO_DEFAULT else "Option")
    if marker == "Argument":
        keywords |= {"nargs": -1} if isinstance(annotation, ListType) else {}
        return replace(click.argument(field.name, keywords), name=field.name)
    flag = field.name.lower().replace("_", "-")
    names = keywords.get("param_decls") or [f"--{flag}" + f"/--no-{flag}" * (annotation == "bool")]
    keywords |= {"is_flag": annotation == "bool", "multiple": isinstance(annotation, ListType)}
    keywords |= {"flag_value": True} if annotation == "bool" else {}
    return click.option([field.name, *names], keywords)


def _as_text(annotation: Type) -> Type:
    if isinstance(annotation, TupleType):
        return TupleType(tuple(map(_as_text, annotation.items)))
    if isinstance(annotation, EnumType):
        return LiteralType(tuple(annotation.members.values()))
    if annotation == "int":  # Unlike click, typer takes 2.0 for 2.
        return CustomType(lambda value: pydantic.validate(value, "int"))
    return "str" if annotation == "any" else annotation


def _restored(value: object, annotation: Type) -> object:
    match without_none(annotation):
        case ListType(item) if isinstance(value, tuple):
            return [_restored(each, item) for each in value]
        case TupleType(items) if isinstance(value, tuple):
            return tuple(map(_restored, value, items))
        case EnumType() as enum:
            return member_by_value(value, enum) or value
    return value
