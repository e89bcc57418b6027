"""tyro, which names an option by its dotted path and reads as many words as its type needs.

A field's `settings` hold `markers`, the names of its `tyro.conf` markers, and the keywords of
`tyro.conf.arg`. A union of records gives subcommands; a record's `settings` may hold its `name` as
a subcommand. A rule of a custom registry is a `CustomType` with `nargs` in the field's settings,
whose callback gets the list of words.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    ClassType,
    Commands,
    CustomType,
    DictType,
    EnumType,
    Field,
    ListType,
    LiteralType,
    Record,
    TupleType,
    Type,
    UnionType,
    members_of,
    scalar_of,
    without_none,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import Conversion, collected, member_by_value, mismatch
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain
from dynlint.launch.parsers.words import Words, is_option, no_option, subcommand

_MAX_OPTIONS = 20_000
_MAX_DEPTH = 16
_MARKERS = """
Suppress Fixed SuppressFixed Positional PositionalRequiredArgs FlagConversionOff FlagCreatePairsOff
OmitArgPrefixes OmitSubcommandPrefixes AvoidSubcommands ConsolidateSubcommandArgs
CascadeSubcommandArgs EnumChoicesFromValues DisallowNone HelptextFromCommentsOff
"""
_Path = tuple[str, ...]


class Parsed(NamedTuple):
    bound: Bound
    extra: list[str]


def parse(
    target: Record | UnionType | Commands,
    arguments: Sequence[str],
    context: Context,
    *,
    markers: Collection[str] = (),
    allows_extra: bool = False,
) -> Parsed:
    """`tyro.cli`. For its `default`, give the record of that instance; `markers` is its `config`.
    `Commands` stands for the dict that a function of `tyro.extras` takes."""
    if not isinstance(target, Record):
        commands = target if isinstance(target, Commands) else Commands(_choices(target, ""))
        if not arguments:
            raise NotUnderstood(context.missing("a subcommand").reason)
        chosen = subcommand(commands, _spelt(arguments[0], commands.members))
        return parse(chosen, arguments[1:], context, markers=markers, allows_extra=allows_extra)
    # Large configs have hundreds of records, so at first only those that a word names are expanded.
    try:
        parsed = _Parser(arguments, context, False).parse(target, frozenset(markers), False)
    except Refused:
        parsed = _Parser(arguments, context, True).parse(target, frozenset(markers), allows_extra)
    return parsed


@dataclass(frozen=True)
class _Option:
    path: _Path
    field: Field
    markers: frozenset[str]
    constant: bool | None = None
    """What a flag stores."""


class _Parser:
    def __init__(self, arguments: Sequence[str], context: Context, expands_all: bool) -> None:
        self.words, self.context, self.expands_all = Words(arguments), context, expands_all
        self.spelt = [word.replace("_", "-").lstrip("-") for word in arguments]
        self.records: dict[_Path, tuple[Record, bool]] = {}
        """Each record that was expanded, and whether it is built even if nothing is given."""
        self.options: dict[str, _Option] = {}
        self.positional: list[_Option] = []
        self.required: list[_Option] = []
        self.unopened: list[str] = []
        self.values: dict[_Path, object] = {}

    def parse(self, record: Record, markers: frozenset[str], allows_extra: bool) -> Parsed:
        self._add_record(record, (), "", markers, is_built=True)
        extra = []
        while self.words:
            if _is_flag(word := self.words[0]):
                name, attached = self.words.option()
                if option := self.options.get(name.replace("_", "-")):
                    self._take(option, name, attached)
                    continue
            elif self.positional:
                option = self.positional.pop(0)
                self._take(option, option.field.name, None)
                continue
            else:
                name = self.words.popleft()
            for prefix in self.unopened:
                if name.replace("_", "-").lstrip("-").startswith((f"{prefix}.", f"{prefix}:")):
                    raise NotUnderstood(f"the options inside {prefix} aren't known")
            if not allows_extra:
                raise no_option(name, self.options)
            extra.append(word)
        for option in self.required:
            if option.path not in self.values:
                self.values[option.path] = self.context.missing(_hyphens(".".join(option.path)))
        return Parsed(self._bound(()), extra)

    def _bound(self, path: _Path) -> Bound:
        record, given = self.records[path][0], {}
        for name in record.fields:
            if (inner := (*path, name)) in self.values:
                given[name] = self.values[inner]
            elif inner in self.records:
                bound = self._bound(inner)
                given |= {name: bound} if bound.given or self.records[inner][1] else {}
        return Bound(record, given)

    def _add_record(
        self, record: Record, path: _Path, prefix: str, markers: frozenset[str], is_built: bool
    ) -> None:
        if len(path) > _MAX_DEPTH or len(self.options) > _MAX_OPTIONS:
            raise NotUnderstood("the options are nested too deeply, or are too many")
        self.records[path] = record, is_built
        for field in record.fields.values():
            own = markers.union(field.settings.get("markers", ()))
            if unknown := own.difference(_MARKERS.split()):
                raise NotUnderstood(f"tyro.conf.{min(unknown)} isn't followed")
            if not own & {"Suppress", "Fixed"}:
                is_alone = "OmitArgPrefixes" in own or field.settings.get("prefix_name") is False
                name = _hyphens(field.settings.get("name", field.name))
                name = ".".join(filter(None, ("" if is_alone else prefix, name)))
                self._add_field(_Option((*path, field.name), field, own), name)

    def _add_field(self, option: _Option, name: str) -> None:
        field, path, markers = option.field, option.path, option.markers
        record = field.default if isinstance(field.default, Record) else field.type
        has_default = field.default is not NO_DEFAULT
        members = members_of(field.type)
        if field.settings.get("constructor") or field.settings.get("constructor_factory"):
            raise NotUnderstood(f"{name} has a constructor of the program's")
        if len(members) > 1 and any(isinstance(each, Record) for each in members):
            if not (has_default and "AvoidSubcommands" in markers):
                prefix = "" if "OmitSubcommandPrefixes" in markers else f"{name}:"
                choices = _choices(field.type, prefix) | (
                    {f"{prefix}None": None} if "none" in members else {}
                )
                word = next((e for e in self.words if _spelt(e, choices) in choices), None)
                if word is not None:
                    self.words.remove(word)
                    self._add_choice(option, name, choices[_spelt(word, choices)])
                    return
            if not has_default:
                self.values[path] = self.context.missing(f"a subcommand for {name}")
            if not isinstance(record, Record):
                self.unopened += [name] * (not is_plain(field.default))
                return
        if isinstance(record, Record):
            is_named = any(word.startswith(name) for word in self.spelt)
            if has_default and not isinstance(field.default, Record):
                self.unopened.append(name)
            elif self.expands_all or is_named or not has_default:
                self._add_record(record, path, name, markers, is_built=not has_default)
            return
        if _has_parts(field.type) or (isinstance(field.default, dict) and field.default):
            self.unopened.append(name)
        self.required += [option] * (not has_default)
        is_positional = "PositionalRequiredArgs" in markers and not has_default
        if is_positional or "Positional" in markers or field.kind == "positional":
            self.positional.append(option)
            return
        is_flag = _annotation(field) == "bool" and has_default and field.default is not None
        if is_flag and "FlagConversionOff" not in markers:
            head, dot, last = name.rpartition(".")
            if "FlagCreatePairsOff" not in markers or field.default is not False:
                self.options[f"--{head}{dot}no-{last}"] = _Option(path, field, markers, False)
            if "FlagCreatePairsOff" in markers and field.default is True:
                return
            option = _Option(path, field, markers, True)
        for flag in (f"--{name}", *(field.settings.get("aliases") or ())):
            self.options[_hyphens(flag)] = option

    def _add_choice(self, option: _Option, name: str, chosen: Record | None) -> None:
        default = option.field.default
        for field in default.fields.values() if isinstance(default, Record) else ():
            if field.type != "any" and _annotation(field) != field.type:
                raise NotUnderstood(f"the default of {name} fits none of its subcommands")
        if chosen is None:
            self.values[option.path] = None
        elif (
            default is not NO_DEFAULT and not isinstance(default, Record) and not is_plain(default)
        ):
            raise NotUnderstood(f"the default of {name} isn't known")
        else:
            is_default = isinstance(default, Record) and default.name == chosen.name
            record = default if isinstance(default, Record) and is_default else chosen
            prefix = "" if "OmitSubcommandPrefixes" in option.markers else name
            self._add_record(record, option.path, prefix, option.markers, is_built=not is_default)

    def _take(self, option: _Option, name: str, attached: str | None) -> None:
        if option.constant is not None:
            if attached is not None:
                raise Refused(f"{name} takes no value")
            self.values[option.path] = option.constant
            return
        annotation = _annotation(option.field)
        if "DisallowNone" in option.markers:
            annotation = without_none(annotation)
        count = option.field.settings.get("nargs", _count(annotation))
        texts = [] if attached is None else [attached]
        while self.words and len(texts) != count and not _is_flag(self.words[0]):
            texts.append(self.words.popleft())
        values = _Values("EnumChoicesFromValues" in option.markers)
        try:
            is_custom = isinstance(annotation, CustomType) and "nargs" in option.field.settings
            self.values[option.path] = (
                values.convert(texts, annotation) if is_custom else values.read(texts, annotation)
            )
        except Refused as error:
            raise Refused(f"{name}: {error}") from None


class _Values(Conversion):
    def __init__(self, reads_values: bool) -> None:
        self.reads_values = reads_values

    def read(self, texts: Sequence[str], annotation: Type) -> object:
        if _has_parts(annotation):
            return Unknown("it isn't known how tyro reads a value of that type")
        match annotation:
            case UnionType(members):
                reasons = []
                for member in sorted(members, key=lambda each: each != "none"):
                    try:
                        return self.read(texts, member)
                    except Refused as error:
                        reasons += [str(error)] * (member != "none")
                raise Refused(", and ".join(reasons))
            case ListType(item):
                return collected([self.read(e, item) for e in _chunks(texts, item)], annotation)
            case DictType(key, value):
                pair = TupleType((key, value))
                return self.mapping(dict(self._pairs(texts, pair)), DictType())
            case TupleType(items):
                if (count := _count(annotation)) is None:
                    raise NotUnderstood("a tuple's items have no fixed number of words")
                if len(texts) != count:
                    raise mismatch(" ".join(texts), f"{count} values")
                left = iter(texts)
                return tuple(
                    self.read([next(left) for _ in range(_count(each) or 0)], each)
                    for each in items
                )
        if len(texts) != 1:
            raise mismatch(" ".join(texts), "one value")
        return self.convert(texts[0], annotation)

    def _pairs(self, texts: Sequence[str], pair: TupleType) -> Iterator[Any]:
        return (self.read(each, pair) for each in _chunks(texts, pair))

    def scalar(self, value: Any, kind: str) -> object:
        if kind in ("bool", "none"):
            return self.literal(value, (None,) if kind == "none" else (True, False))
        return super().scalar(value, kind)

    def member(self, value: object, enum: EnumType) -> object:
        if self.reads_values:
            found = self.literal(value, list(enum.members.values()))
            return member_by_value(found, enum) or found
        return super().member(value, enum)


def _annotation(field: Field) -> Type:
    """A field that isn't annotated has the type of its default."""
    declared, kind = field.type, scalar_of(field.default)
    if declared == "any":
        return kind or Unknown(f"{field.name} has no annotation")
    # tyro widens an annotation that the default doesn't fit, as in `size: int = None`.
    kind = "none" if field.default is None else kind
    members = members_of(declared)
    is_checked = all(isinstance(each, (str, ListType, TupleType, DictType)) for each in members)
    fits = kind in members or (kind == "int" and "float" in members)
    if kind is None or fits or not (is_checked or kind == "none"):
        return declared
    is_listed = any(isinstance(each, LiteralType) and None in each.values for each in members)
    return declared if is_listed else UnionType((*members, kind))


def _count(annotation: Type) -> int | None:
    """How many words a value takes, or None if that varies."""
    match annotation:
        case UnionType(members):
            counts = set(map(_count, members))
            return counts.pop() if len(counts) == 1 else None
        case TupleType(items):
            sizes = list(map(_count, items))
            return None if None in sizes else sum(filter(None, sizes))
        case ListType() | DictType() | Unknown() | ClassType():
            return None
    return 1


def _has_parts(annotation: Type) -> bool:
    """Whether tyro may open the value up into options that aren't described."""
    match annotation:
        case ListType(item) | DictType(value=item):
            return _has_parts(item)
        case TupleType(items):
            return any(map(_has_parts, items))
    return annotation == "any" or isinstance(annotation, (Record, ClassType, Unknown))


def _chunks(texts: Sequence[str], item: Type) -> list[Sequence[str]]:
    if not (count := _count(item)):
        raise NotUnderstood("a list's items have no fixed number of words")
    return [texts[at : at + count] for at in range(0, len(texts), count)]


def _choices(union: Type, prefix: str) -> dict[str, Record]:
    def name(record: Record) -> str:
        words = re.sub("(?<=[a-z0-9])(?=[A-Z])|(?<!^)(?=[A-Z][a-z])", "-", record.name).lower()
        return str(record.settings.get("name") or _hyphens(words))

    return {prefix + name(each): each for each in members_of(union) if isinstance(each, Record)}


def _spelt(word: str, names: Collection[str]) -> str:
    return next((name for name in names if _hyphens(name) == _hyphens(word)), word)


def _hyphens(name: str) -> str:
    return name.replace("_", "-")


def _is_flag(word: str) -> bool:
    return is_option(word) and not re.match(r"-[\d.]", word)
