"""absl's flags."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from typing import Any

from dynlint.launch.annotations import EnumType, Field, LiteralType, Member, Type
from dynlint.launch.context import Context
from dynlint.launch.conversion import Conversion, not_among
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain
from dynlint.launch.parsers.argparse import Parsed
from dynlint.launch.parsers.words import Words, no_option

_TYPES: dict[str, Type] = {
    "string": "str",
    "integer": "int",
    "float": "float",
    "bool": "bool",
    "boolean": "bool",
    "list": "any",
    "spaceseplist": "any",
}
_OWN_SWITCHES = "logtostderr alsologtostderr showprefixforinfo pdb pdb_post_mortem run_with_pdb"
_OWN_VALUED = "verbosity v stderrthreshold log_dir logger_levels undefok"
_MAX_FILES = 100


def flag(definer: str, name: str, default: object, keywords: Mapping[str, Any]) -> Field:
    """`flags.DEFINE_<definer>`. Among the keywords, `enum_values` is a list, and `enum_class` an
    `EnumType`. Set `required` for `mark_flag_as_required` too."""
    kind = definer.removeprefix("multi_")
    annotation = _TYPES.get(kind) or Unknown(f"DEFINE_{definer} isn't followed")
    if kind == "enum" and isinstance(choices := keywords.get("enum_values"), (list, tuple)):
        annotation = LiteralType(tuple(choices))
    elif kind == "enum_class" and isinstance(enum := keywords.get("enum_class"), EnumType):
        annotation = enum
    return Field(name, annotation, default, "keyword", {**keywords, "definer": definer})


def parse(
    flags: Sequence[Field], arguments: Sequence[str], context: Context, allows_extra: bool = False
) -> Parsed:
    """Every flag's value, and the words that `app.run` passes on after the program's name."""
    own = [flag("bool", name, False, {}) for name in _OWN_SWITCHES.split()]
    own += (flag("string", name, None, {}) for name in _OWN_VALUED.split())
    known = {each.name: each for each in (*own, *flags)}
    known |= {
        each.settings["short_name"]: each for each in flags if each.settings.get("short_name")
    }
    given: dict[str, list[str]] = {}
    extra, unknown, files = [], [], 0
    words = Words(arguments)
    while words:
        if (word := words[0]) == "--":
            extra += list(words)[not allows_extra :]
            break
        option, attached = words.option()
        name = option.removeprefix("-").removeprefix("-")
        negated = known.get(name.removeprefix("no"))
        if name == option or not name:
            extra.append(word)
        elif name == "flagfile":
            if (files := files + 1) > _MAX_FILES:
                raise NotUnderstood(f"the arguments name over {_MAX_FILES} flag files")
            lines = map(str.strip, context.text(words.value(option, attached)).splitlines())
            words.extendleft(reversed([e for e in lines if e and not e.startswith(("#", "//"))]))
        elif field := known.get(name):
            is_switch = field.type == "bool" and attached is None
            text = "true" if is_switch else words.value(option, attached, takes_any=True)
            given.setdefault(field.name, []).append(text)
        elif negated and negated.type == "bool" and attached is None:
            given.setdefault(negated.name, []).append("false")
        elif (owner := known.get(name.partition(".")[0])) and isinstance(owner.type, Unknown):
            # ml_collections makes a flag of each key of a config, as in `--config.depth=2`.
            given.setdefault(owner.name, []).append(attached or "")
        elif allows_extra:
            extra.append(word)
        else:
            unknown.append(name)
    excused = ",".join(given.get("undefok", ())).split(",")
    for name in unknown:
        if name not in excused and name.removeprefix("no") not in excused:
            raise no_option(f"--{name}", [f"--{each}" for each in known])
    return Parsed({each.name: _value(each, given.get(each.name), context) for each in flags}, extra)


def _value(field: Field, texts: list[str] | None, context: Context) -> object:
    definer = field.settings["definer"]
    if texts is None and field.default is None:
        return context.missing(f"--{field.name}") if field.settings.get("required") else None
    if texts is None and not is_plain(field.default):
        return field.default
    values: Sequence[object] = texts or [field.default]
    if definer.startswith("multi_"):
        if texts is None and isinstance(field.default, (list, tuple)):
            values = list(field.default)
        return [_Values().named(f"--{field.name}", each, field.type) for each in values]
    last = [_Values().named(f"--{field.name}", each, field.type) for each in values][-1]
    if definer == "spaceseplist" and isinstance(last, str):
        return last.replace(",", " " if field.settings.get("comma_compat") else ",").split()
    if definer == "list" and isinstance(last, str):
        try:
            return [each.strip() for row in csv.reader([last], strict=True) for each in row]
        except csv.Error as error:
            raise Refused(f"--{field.name}: {error}") from None
    return last


class _Values(Conversion):
    true, false = ("true", "t", "1"), ("false", "f", "0")

    def scalar(self, value: Any, kind: str) -> object:
        if kind == "int" and isinstance(value, str) and value.startswith(("0x", "0o")):
            return int(value, 0)
        return super().scalar(value, kind)

    def member(self, value: object, enum: EnumType) -> object:
        found = [name for name in enum.members if name.upper() == str(value).upper()]
        return Member(enum, found[0]) if found else not_among(value, list(enum.members))
