"""Generates dataclasses and functions, with values that mostly fit their annotations."""

import copy
import dataclasses
import enum
import inspect
from pathlib import Path
from typing import Any, Literal, NamedTuple


class Colour(enum.Enum):
    RED = "red"
    DARK_BLUE = "blue"


class Level(enum.Enum):
    LOW = 1
    HIGH = 2


class Kind(NamedTuple):
    annotation: object
    defaults: list
    values: list


REQUIRED = inspect.Parameter.empty
KINDS = {
    "int": Kind(int, [3, 0], [1, 12, -4, "1_000"]),
    "float": Kind(float, [0.5], [2.5, 1, "1e-3", -0.25, "3e4"]),
    "str": Kind(str, ["base", ""], ["small", "a b", "12", "true", "x/y.z", "1e-3", "null"]),
    "bool": Kind(bool, [True, False], [True, False, "True", "False", "true", "false", 1, "no"]),
    "path": Kind(Path, [Path("out")], ["runs/a", "b.txt"]),
    "literal": Kind(Literal["gelu", "relu"], ["gelu"], ["relu", "gelu"]),
    "numbers": Kind(Literal[8, 16, "auto"], [8], [16, "auto", "8"]),
    "colour": Kind(Colour, [Colour.RED], ["blue", "DARK_BLUE", "RED", "red"]),
    "level": Kind(Level, [Level.LOW], [2, "HIGH", "2"]),
    "int?": Kind(int | None, [None, 4], [2, None, "None", 0]),
    "str?": Kind(str | None, [None, "a"], ["b", None, "None", "3"]),
    "bool?": Kind(bool | None, [None, True], [True, False, "True", None]),
    "int=None": Kind(int, [None], [2, "None"]),
    "int|str": Kind(int | str, [1, "auto"], [4, "all", "4"]),
    "str|float": Kind(str | float, ["a", 0.5], [4, "all", 0.1]),
    "bool|path": Kind(bool | Literal["auto"] | Path, [False], [True, "auto", "a/b"]),
    "ints": Kind(list[int], [[1], []], [[2, 3], [4], ["5"]]),
    "strs?": Kind(list[str] | None, [None], [["a", "b"], ["1"], None]),
    "pair": Kind(tuple[float, float], [(0.9, 0.99)], [[0.5, 1], [0.1, 0.2]]),
    "mixed": Kind(tuple[str, int], [("a", 1)], [["b", 2]]),
    "many": Kind(tuple[int, ...], [(1, 2)], [[3], [4, 5, 6]]),
    "table": Kind(dict[str, int], [{}], [{"a": 1}, {"a": 2, "b": "3"}]),
    "any": Kind(Any, [None], [1, "a", [1, "b"], {"k": 0.5}, "2"]),
}
ODD = ["x", 2.5, 2.0, "", None, True, [1, "x"], "0x10", "1.0", 0, "yes", "-x", [], "010", "inf"]
NAMES = ["depth", "max_norm", "name", "use_bias", "lr", "drop_path_rate", "norm", "seed"]


class Slot(NamedTuple):
    name: str
    annotation: object
    default: object
    kind: str


def slots(dice, kinds, most=4, required=0.1):
    found = []
    for name in dice.some(NAMES, 1, most):
        kind = dice.pick(kinds)
        default = REQUIRED if dice.chance(required) else dice.pick(KINDS[kind].defaults)
        found.append(Slot(name, KINDS[kind].annotation, default, kind))
    return sorted(found, key=lambda each: each.default is not REQUIRED)


def value(dice, slot):
    return dice.pick(ODD if dice.chance(0.08) else KINDS[slot.kind].values)


def given(dice, fields):
    """The slots that a command sets: nearly all that are required, and some of the others."""
    return [e for e in fields if dice.chance(0.95 if e.default is REQUIRED else 0.5)]


def dataclass(name, fields, bases=()):
    def field(slot):
        if slot.default is REQUIRED:
            return dataclasses.field()
        if isinstance(slot.default, (list, dict)) or dataclasses.is_dataclass(slot.default):
            return dataclasses.field(default_factory=lambda: copy.deepcopy(slot.default))
        return dataclasses.field(default=slot.default)

    made = [(each.name, each.annotation, field(each)) for each in fields]
    globals()[name] = dataclasses.make_dataclass(name, made, bases=bases, kw_only=True)
    globals()[name].__module__ = __name__  # jsonargparse imports a class again by its name.
    return globals()[name]


def instance(dice, made, fields):
    """One whose values aren't all the class's defaults."""
    return made(**{each.name: dice.pick(KINDS[each.kind].defaults) for each in fields})


def function(name, fields, calls, tail=""):
    """It notes its name and arguments in `calls`."""
    scope = {"calls": calls, "slots": fields, "__name__": __name__}
    heads = [
        each.name
        + f": slots[{at}].annotation"
        + f" = slots[{at}].default" * (each.default is not REQUIRED)
        for at, each in enumerate(fields)
    ]
    exec(f"def {name}({', '.join([*heads, tail])}): calls.append([{name!r}, locals()])", scope)
    return scope[name]


def listed(fields):
    return "; ".join(
        f"{e.name}: {e.kind}" + f" = {e.default!r}" * (e.default is not REQUIRED) for e in fields
    )
