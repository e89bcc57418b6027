"""click. A command is a `Record` of the fields that `option` and `argument` make, in the order of
the decorators from the top. Its `settings` are the decorator's keywords and `context_settings`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    Commands,
    Field,
    Record,
    TupleType,
    Type,
    scalar_of,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import Conversion
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain
from dynlint.launch.parsers.words import Words, no_option, subcommand

_UNFOLLOWED = ("cls", "chain", "default_map", "auto_envvar_prefix", "token_normalize_func")


def option(declarations: Sequence[str], keywords: Mapping[str, Any]) -> Field:
    """`click.option`. The keyword `type` is a `Type`: a `Choice` is a `LiteralType`, a range is its
    number, and `click.Path` is "str" or "path". `case_sensitive` is that of a `Choice`."""
    pairs = [each.partition("/") for each in declarations if not each.isidentifier()]
    on = [first.strip() for first, _, _ in pairs if first.strip()]
    off = [second.strip() for _, _, second in pairs if second.strip()]
    longest = max(on, key=lambda flag: len(flag) - len(flag.lstrip("-")), default="")
    names = [each for each in declarations if each.isidentifier()]
    name = names[0] if names else longest.lstrip("-").replace("-", "_").lower()
    is_flag = keywords.get("is_flag", bool(off) or "flag_value" in keywords)
    settings = {**keywords, "on": on, "off": off, "is_flag": is_flag}
    default = keywords.get("default", NO_DEFAULT)
    annotation: Type = keywords.get("type") or _type_of(default, keywords)
    if is_flag:
        settings["flag_value"] = value = keywords.get("flag_value", True)
        annotation = keywords.get("type") or scalar_of(value) or "any"
        if annotation != "bool":
            default = value if default is True else default
        elif default is NO_DEFAULT and not keywords.get("required"):
            default = () if keywords.get("multiple") else False
        elif default is True and not off and "flag_value" not in keywords:
            settings["flag_value"] = Unknown(f"releases of click differ on what {on[0]} sets")
    elif keywords.get("count"):
        annotation, default = "int", keywords.get("default", 0)
    return Field(name, annotation, default, "keyword", settings)


def argument(name: str, keywords: Mapping[str, Any]) -> Field:
    """`click.argument`."""
    default = keywords.get("default", NO_DEFAULT)
    is_required = default is NO_DEFAULT and keywords.get("nargs", 1) != -1
    annotation = keywords.get("type") or _type_of(default, keywords)
    name = name.replace("-", "_").lower()
    return Field(name, annotation, default, "positional", {"required": is_required, **keywords})


def parse(command: Record | Commands, arguments: Sequence[str], context: Context) -> list[Bound]:
    """The callbacks that run, a group's before its command's, each with all of its parameters. The
    words that a command lets pass are its `rest`."""
    record = command.own if isinstance(command, Commands) else command
    settings = (
        {**record.settings, **(record.settings.get("context_settings") or {})} if record else {}
    )
    for name in _UNFOLLOWED:
        if settings.get(name):
            raise NotUnderstood(f"click's `{name}` isn't followed")
    fields = record.parameters if record else ()
    is_group = isinstance(command, Commands)
    given, left = _scan(fields, Words(arguments), is_group, settings)
    values = {}
    for field in fields:
        if field.name in given or field.name not in values or field.default is not NO_DEFAULT:
            values[field.name] = _value(field, given, context)
        if field.settings.get("expose_value") is False:
            del values[field.name]
    if not isinstance(command, Commands):
        if left and not settings.get("allow_extra_args"):
            raise Refused(f"unexpected extra arguments: {' '.join(left)}")
        return [Bound(command, values, tuple(left))]
    own = [Bound(record, values)] if record else []
    if left:
        return own + parse(subcommand(command, left[0]), left[1:], context)
    if not settings.get("invoke_without_command"):
        raise NotUnderstood(context.missing("a subcommand").reason)
    return own


def _type_of(default: object, keywords: Mapping[str, Any]) -> Type:
    if type(default) in (list, tuple) and isinstance(default, Sequence) and default:
        return _type_of(default[0], keywords)
    if default is not NO_DEFAULT and not is_plain(default):
        return Unknown("the option has the type of a default that isn't known")
    return scalar_of(default) or "str"


def _count(field: Field) -> int:
    count = len(field.type.items) if isinstance(field.type, TupleType) else 1
    if type(count := field.settings.get("nargs") or count) is not int:
        raise NotUnderstood(f"it isn't known how many values {field.name} takes")
    return count


def _scan(
    fields: Sequence[Field], words: Words, is_group: bool, settings: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    options = [each for each in fields if each.kind == "keyword"]
    flags = {flag: each for each in options for flag in each.settings["on"] + each.settings["off"]}
    given: dict[str, Any] = {}
    left: list[str] = []
    while words:
        word = words[0]
        is_plain_word = word == "-" or not word.startswith("-")
        if word == "--" or (
            is_plain_word and not settings.get("allow_interspersed_args", not is_group)
        ):
            left += list(words)[word == "--" :]
            break
        name, attached = words.option()
        is_short = word[:2] in flags and (name not in flags or len(name) == 2)
        if is_short:
            name, attached = word[:2], word[2:] or None
        if is_plain_word or (name not in flags and settings.get("ignore_unknown_options")):
            left.append(word)
            continue
        if (field := flags.get(name)) is None:
            raise no_option(name, flags)
        value: object
        if field.settings["is_flag"] or field.settings.get("count"):
            if attached is not None and not is_short:
                raise Refused(f"{name} takes no value")
            words.extendleft([f"-{attached}"] if attached else [])
            value = given.get(field.name, 0) + 1 if field.settings.get("count") else False
            if field.settings["is_flag"] and name in field.settings["on"]:
                value = field.settings["flag_value"]
        elif "flag_value" in field.settings and attached is None and _is_bare(words):
            value = field.settings["flag_value"]
        else:
            more = range(_count(field) - 1)
            texts = [
                words.value(name, attached, True),
                *(words.value(name, None, True) for _ in more),
            ]
            value = texts if more else texts[0]
        given[field.name] = (
            [*given.get(field.name, ()), value] if field.settings.get("multiple") else value
        )
    positional = [each for each in fields if each.kind == "positional"]
    for index, field in enumerate(positional):
        if (count := _count(field)) == -1:
            count = max(0, len(left) - sum(map(_count, positional[index + 1 :])))
        taken, left = left[:count], left[count:]
        if taken:
            given[field.name] = taken[0] if _count(field) == 1 else taken
    return given, left


def _is_bare(words: Words) -> bool:
    return not words or (words[0].startswith("-") and words[0] != "-")


def _value(field: Field, given: Mapping[str, object], context: Context) -> object:
    settings, count = field.settings, _count(field)
    is_many = bool(settings.get("multiple")) or count == -1
    value = given.get(field.name, NO_DEFAULT)
    names = settings.get("envvar") or ()
    for name in [names] if isinstance(names, str) else names:
        if value is NO_DEFAULT and (text := context.variables.get(name)):
            value = text.split() if isinstance(text, str) and (is_many or count > 1) else text
    if value is NO_DEFAULT and settings.get("prompt"):
        return Unknown(f"the program asks for {field.name}")
    value = field.default if value is NO_DEFAULT else value
    if value is NO_DEFAULT and settings.get("required"):
        return context.missing(field.name)
    if settings.get("callback") or settings.get("cls"):
        return Unknown(f"{field.name} goes through a callback or a class of the program's")
    if value is NO_DEFAULT or value is None:
        return () if is_many else None
    conversion = _Values(settings.get("case_sensitive", True))

    def one(item: object) -> object:
        annotation = field.type
        if count > 1 and not isinstance(annotation, TupleType):
            annotation = TupleType((annotation,) * count)
        return conversion.named(field.name, item, annotation)

    return tuple(map(one, conversion.items(value))) if is_many and is_plain(value) else one(value)


class _Values(Conversion):
    true = ("1", "true", "t", "yes", "y", "on")
    false = ("0", "false", "f", "no", "n", "off", "")

    def __init__(self, is_case_sensitive: bool) -> None:
        self.is_case_sensitive = is_case_sensitive

    def literal(self, value: object, values: Sequence[object]) -> object:
        for each in () if self.is_case_sensitive else values:
            if is_plain(each) and str(each).casefold() == str(value).casefold():
                return each
        return super().literal(value, values)
