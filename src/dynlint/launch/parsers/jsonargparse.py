"""jsonargparse's `auto_cli` and `CLI`, where options and config files apply in the order given.

A dict or a list of functions is `Commands`; so is a class with methods, whose `own` is its
constructor. A dataclass is a `Record`, and any other class is a `ClassType`, whose `find` takes an
import path or a subclass's bare name, and whose `default` is the class itself unless it is
abstract. A default from `lazy_instance` is the `Record` of that instance.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dynlint.launch import data
from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    ClassType,
    Commands,
    DictType,
    Field,
    ListType,
    Record,
    Type,
    UnionType,
    members_of,
    scalar_of,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import Conversion, as_dict, mismatch, no_such, not_among
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain
from dynlint.launch.parsers.words import Words, no_option, subcommand

_NOTHING = Record(None, "the program", lambda: ())


def parse(
    component: Record | Commands,
    arguments: Sequence[str],
    context: Context,
    *,
    as_positional: bool = True,
    configs: Sequence[Mapping[str, object]] = (),
) -> list[Bound]:
    """The calls that are made, in order. `configs` apply before the arguments: give `set_defaults`
    and the contents of `default_config_files` there."""
    commands = component if isinstance(component, Commands) else None
    record = component if isinstance(component, Record) else component.own or _NOTHING
    values, bound = _Values(context), Bound(record)
    waiting = [
        each.name
        for each in record.fields.values()
        if as_positional and _is_required(each) and not isinstance(each.type, Record)
    ]
    named = [name for name in record.fields if name not in waiting]
    later: list[Mapping[str, Any]] = []

    def configured(config: Mapping[str, object], values: _Values) -> Bound:
        own = dict(config)
        if commands:
            later.append({k: own.pop(k) for k in ("subcommand", *commands.members) if k in own})
        return values.filled(bound, own)

    for config in configs:
        bound = configured(config, values)
    words = Words(arguments)
    while words and not (commands and words.has_value() and not waiting):
        if words.has_value():
            if not waiting:
                raise Refused(f"unrecognized arguments: {words[0]}")
            bound = values.given(bound, waiting.pop(0), words.popleft())
            continue
        name, attached = words.option()
        key = _completed(name, [*named, "config"])
        text = words.value(name, attached)
        if key == "config" and key not in record.fields:
            is_inline = text.lstrip().startswith("{")
            loaded, inner = (_loaded(text), values) if is_inline else values.file(text)
            bound = configured(as_dict(loaded), inner)
        else:
            bound = values.given(bound, key, text)
    calls = [] if record is _NOTHING else [values.finished(bound)]
    if commands is None:
        return calls
    names = [each["subcommand"] for each in later if "subcommand" in each]
    names = names or [name for each in later for name in each][:1]
    if not (words or names):
        raise NotUnderstood(context.missing("a subcommand").reason)
    chosen = words.popleft() if words else str(names[-1])
    sections = [as_dict(each[chosen]) for each in later if chosen in each]
    inner_command = subcommand(commands, chosen)
    return calls + parse(
        inner_command, words, context, as_positional=as_positional, configs=sections
    )


def _completed(option: str, names: Sequence[str]) -> str:
    """The option's dotted key. As in argparse, the start of a name is enough."""
    key = option.removeprefix("--")
    if option.startswith("--") and key.partition(".")[0].removesuffix("+") in names:
        return key
    longer = [name for name in names if name.startswith(key) and option.startswith("--")]
    if len(longer) == 1 and option != "--help":
        return longer[0]
    if option.startswith("--print_config"):
        raise Refused("the program would only print its config")
    raise no_option(option, [f"--{name}" for name in names])


def _is_required(field: Field) -> bool:
    return field.default is NO_DEFAULT and "none" not in members_of(field.type)


def _loaded(text: str) -> object:
    """What a word gives as YAML, or the word itself."""
    if re.fullmatch(r"-?[0-9]{1,100}", text):  # YAML would read 010 as octal.
        return int(text)
    try:
        value = (
            data.parse(text, "yaml-floats", "a value") if text.strip() not in ("", "-") else text
        )
    except Refused:
        return text
    is_bare = isinstance(value, dict) and value and all(each is None for each in value.values())
    return text if isinstance(value, str) or (is_bare and "null" not in text) else value


class _Values(Conversion):
    def __init__(self, context: Context) -> None:
        self.context = context

    def file(self, path: str) -> tuple[object, _Values]:
        """What a config file holds. The paths in it start from its own folder."""
        inner = _Values(replace(self.context, folder=os.path.dirname(self.context.absolute(path))))
        loaded = self.context.load(path, "json" if path.endswith(".json") else "yaml-floats")
        return {} if loaded is None else loaded, inner

    def filled(self, bound: Bound, entries: Mapping[Any, object]) -> Bound:
        for key, value in entries.items():
            bound = self.given(bound, str(key), value)
        return bound

    def given(self, bound: Bound, key: str, value: object) -> Bound:
        """`bound` with one more value, under a dotted key."""
        if key.count(".") > data.MAX_DEPTH:
            raise NotUnderstood("an option is nested too deeply")
        head, _, rest = key.partition(".")
        name, record = head.removesuffix("+"), bound.record
        if (field := record.fields.get(name)) is None:
            if record.starred("**"):
                raise NotUnderstood(f"it isn't known where {record.name} passes {name} on to")
            raise no_such(f"option of {record.name}", name, record.fields)
        annotation = field.type
        if annotation == "any":
            annotation = scalar_of(field.default) or annotation
        if field.default is None and "none" not in members_of(annotation):
            annotation = UnionType((*members_of(annotation), "none"))
        old = bound.given.get(name, field.default)
        old = Bound(old) if isinstance(old, Record) else old
        try:
            if head.endswith("+"):
                new = self._appended(old, value, annotation)
            else:
                new = self._assigned(old, rest, value, annotation)
        except Refused as error:
            raise Refused(f"{name}: {error}") from None
        return Bound(record, {**bound.given, name: new})

    def finished(self, bound: Bound) -> Bound:
        given = {name: self._finished(value) for name, value in bound.given.items()}
        for name, field in bound.record.fields.items():
            if name in given or field.default is not NO_DEFAULT:
                continue
            if isinstance(field.type, Record):
                given[name] = self.finished(Bound(field.type))
            else:
                given[name] = self.context.missing(name) if _is_required(field) else None
        return Bound(bound.record, given)

    def _finished(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._finished(item) for key, item in value.items()}
        if type(value) in (list, tuple) and isinstance(value, Sequence):
            items = [self._finished(item) for item in value]
            return items if isinstance(value, list) else tuple(items)
        return self.finished(value) if isinstance(value, Bound) else value

    def _appended(self, old: object, value: object, annotation: Type) -> object:
        lists = [each for each in members_of(annotation) if isinstance(each, ListType)]
        if not lists or lists[0].kind != "list":
            raise Refused("only a list takes `+`")
        if old is not NO_DEFAULT and not is_plain(old):
            return Unknown("a value is added to a list that isn't known")
        items = _loaded(value) if isinstance(value, str) else value
        added = self.convert(items if isinstance(items, list) else [value], lists[0])
        assert isinstance(added, list)
        return [*(old if isinstance(old, list) else ()), *added]

    def _assigned(self, old: object, key: str, value: object, annotation: Type) -> object:
        """`key` is what follows the field's name in the option, and may be empty."""
        members = members_of(annotation)
        written = value
        if isinstance(value, str) and isinstance(
            loaded := _loaded(value), (dict, list, type(None))
        ):
            value = loaded
        if value is None and not key and "none" in members:
            return None
        reasons = []
        for member in sorted(members, key=lambda each: each == "any"):
            try:
                if isinstance(member, (Record, ClassType)):
                    return self._object(old, key, written if key else value, member)
                if not key:
                    return self.convert(value, member)
                if isinstance(member, DictType):
                    return self._entry(old, key.removeprefix("init_args."), value, member)
                if isinstance(member, ListType) and isinstance(member.item, (Record, ClassType)):
                    *earlier, last = old if isinstance(old, list) and old else [None]
                    return [*earlier, self._object(last, key, written, member.item)]
                if isinstance(member, Unknown) or member == "any":
                    return Unknown(f"it isn't known what {key} is set in")
                raise Refused(f"it has no {key} inside")
            except Refused as error:
                reasons += [str(error)] * (member != "none")
        if not key and value is not written:
            return self.convert(written, annotation)
        raise Refused(", and ".join(reasons))

    def _entry(self, old: object, key: str, value: object, annotation: DictType) -> object:
        if old is not NO_DEFAULT and not is_plain(old):
            return Unknown(f"{key} is set in a dict that isn't known")
        head, dot, rest = key.partition(".")
        entry = {head: {rest: value}} if dot and isinstance(old, dict) else {key: value}
        return (old if isinstance(old, dict) else {}) | as_dict(self.convert(entry, annotation))

    def _object(self, old: object, key: str, value: object, kind: Record | ClassType) -> object:
        inner = self
        if not key:
            if isinstance(value, str) and value.endswith((".yaml", ".yml", ".json")):
                value, inner = self.file(value)
            if not is_plain(value):
                return value
            entries = {"class_path": value} if isinstance(value, str) else as_dict(value)
        else:
            entries = {key: value}
        bound = old if isinstance(old, Bound) else None
        if "class_path" in entries:
            bound = self._with_class(bound, entries["class_path"], kind)
        elif bound is None and old is not NO_DEFAULT and not is_plain(old):
            raise NotUnderstood(f"the default {kind.name} isn't known")
        if bound is None:
            if (record := kind if isinstance(kind, Record) else kind.default) is None:
                raise Refused(f"a class must say which {kind.name} is meant")
            bound = Bound(record)
        for name, item in entries.items():
            head, _, rest = str(name).partition(".")
            if head in ("init_args", "dict_kwargs"):
                loaded = _loaded(item) if isinstance(item, str) else item
                if head == "dict_kwargs":
                    more = {rest: loaded} if rest else as_dict(loaded)
                    bound = Bound(bound.record, bound.given | more)
                else:
                    bound = inner.filled(bound, {rest: item} if rest else as_dict(loaded))
            elif head != "class_path":
                bound = inner.given(bound, str(name), item)
        return bound

    def _with_class(self, old: Bound | None, name: object, kind: Record | ClassType) -> Bound:
        if isinstance(kind, Record):
            if str(name).rpartition(".")[2] != kind.name:
                raise mismatch(name, "a mapping or a config file")
            return old or Bound(kind)
        if (record := kind.find(str(name))) is None:
            raise mismatch(name, f"a subclass of {kind.name}")
        if old is None or old.record.name == record.name:
            return old or Bound(record)
        # What was given to the earlier class stays, as far as the new one takes it.
        return Bound(record, {name: v for name, v in old.given.items() if name in record.fields})

    def scalar(self, value: Any, kind: str) -> object:
        if isinstance(value, str) and kind not in ("str", "path"):
            value = _loaded(value)
        if kind in ("any", "path", "none") or scalar_of(value) == kind:
            return value if kind == "bool" else super().scalar(value, kind)
        if kind == "float" and type(value) is int:
            return float(value)
        raise ValueError

    def mapping(self, value: object, annotation: DictType) -> object:
        """A bare `dict` converts nothing."""
        return as_dict(value) if annotation == DictType() else super().mapping(value, annotation)

    def literal(self, value: object, values: Sequence[object]) -> object:
        for each in (value, _loaded(value) if isinstance(value, str) else value):
            if any(type(each) is type(choice) and each == choice for choice in values):
                return each
        return not_among(value, values)

    def record(self, value: object, record: Record) -> object:
        return self._object(None, "", value, record)

    def subclass(self, value: object, base: ClassType) -> object:
        return self._object(None, "", value, base)
