"""Cases for the libraries whose options are declared one by one."""

import argparse as real_argparse
from pathlib import Path

from dynlint.launch.annotations import Commands, LiteralType, Record
from dynlint.launch.parsers import absl, argparse, click
from dynlint.launch.parsers.argparse import Call
from tests.launch.binding import describe
from tests.launch.generated.cases import Case
from tests.launch.generated.schemas import NAMES, Colour

NUMBERS = ["1", "2", "12", "-4"]
ODD = ["x", "2.5", "", "-x", "true", "0x10", "a b"]
ARGPARSE = [
    ({"type": int, "default": "3"}, 1),
    ({"type": float, "required": True}, 1),
    ({"type": Path}, 1),
    ({"choices": ["1", "2"], "default": "1"}, 1),
    ({"type": int, "choices": range(3)}, 1),
    ({"type": bool, "default": False}, 1),
    ({"type": int, "nargs": "+"}, 2),
    ({"nargs": "?", "const": "on"}, 0),
    ({"action": "store_true", "dest": "shared"}, 0),
    ({"action": "store_false", "dest": "shared"}, 0),
    ({"action": "append", "default": ["0"]}, 1),
    ({"action": "count"}, 0),
    ({"action": real_argparse.BooleanOptionalAction}, 0),
    ({"default": real_argparse.SUPPRESS}, 1),
]


def texts(dice, count, usual=NUMBERS):
    return [dice.pick(ODD if dice.chance(0.07) else usual) for _ in range(count)]


def argparse_case(dice):
    calls, words = [Call(None, "ArgumentParser", (), {"fromfile_prefix_chars": "@"})], []

    def add_options(parser, names):
        if dice.chance(0.3):
            calls.append(Call(parser, "add_argument_group", ["title"]))
            parser = len(calls) - 1
        for name in names:
            keywords, count = dice.pick(ARGPARSE)
            calls.append(Call(parser, "add_argument", [f"--{name}"], {"help": "h", **keywords}))
            if dice.chance(0.9 if "required" in keywords else 0.6):
                flag = dice.pick([f"--{name}"] * 9 + [f"--{name[:3]}", f"--no-{name}"])
                words.extend(dice.option(flag, *texts(dice, count)))

    add_options(0, dice.some(NAMES[:4], 1, 4))
    calls += [Call(0, "set_defaults", (), {"depth": "9", "more": 1})] * dice.chance(0.3)
    if dice.chance(0.4):
        calls.append(Call(0, "add_subparsers", (), {"dest": "command"}))
        calls.append(Call(len(calls) - 1, "add_parser", ["fit"], {"aliases": ["f"]}))
        words.append(dice.pick(["fit", "f"]))
        add_options(len(calls) - 1, dice.some(NAMES[4:], 0, 3))
    elif dice.chance(0.3):
        calls.append(Call(0, "add_argument", ["rest"]))
        words.insert(0, "@more.txt")

    def real():
        made = []
        for call in calls:
            owner = real_argparse if call.receiver is None else made[call.receiver]
            made.append(getattr(owner, call.method)(*call.arguments, **call.keywords))
        return vars(made[0].parse_args(words))

    def ours(context):
        return argparse.parse(calls, 0, words, context).values

    return Case(f"{calls}\n{words}", real, ours, {"more.txt": "word\n"})


CLICK = [
    ({}, 1),
    ({"default": 3}, 1),
    ({"default": 0.5}, 1),
    ({"default": False}, 1),
    ({"type": int, "default": "3"}, 1),
    ({"type": float, "required": True}, 1),
    ({"type": bool, "default": None}, 1),
    ({"type": Path, "default": "out"}, 1),
    ({"type": ["1", "2"], "default": "1"}, 1),
    ({"type": int, "nargs": 2}, 2),
    ({"type": int, "multiple": True}, 1),
    ({"multiple": True, "default": None}, 1),
    ({"multiple": True, "default": [1, 2]}, 1),
    ({"type": int, "envvar": "DYNLINT_TEST_NUMBER", "default": 1}, 1),
    ({"is_flag": True, "envvar": "DYNLINT_TEST_WORD"}, 0),
    ({"is_flag": True}, 0),
    ({"is_flag": True, "default": True}, 0),
    ({"is_flag": True, "default": None}, 0),
    ({"is_flag": False, "flag_value": "bare", "default": "absent"}, 0),
    ({"flag_value": "upper", "default": True}, 0),
    ({"flag_value": "lower"}, 0),
    ({"count": True}, 0),
    ({"pair": True}, 0),
    ({"pair": True, "default": True}, 0),
    ({"pair": True, "default": None}, 0),
]
CLICK_ARGUMENTS = [
    ({}, 1),
    ({"type": int, "default": 5}, 1),
    ({"nargs": -1}, 2),
    ({"required": False}, 0),
]


def click_case(dice):
    words, calls = [], []

    def parameters(names, has_arguments):
        made = []
        for letter, name in zip("abcd", names, strict=False):
            keywords, count = dice.pick(CLICK)
            keywords, flag = dict(keywords), f"--{name.replace('_', '-')}"
            flags = [flag, f"--no{flag[1:]}"] if keywords.pop("pair", False) else [flag]
            is_shared = keywords.get("flag_value") in ("upper", "lower")
            made.append(
                ("option", [f"-{letter}", "/".join(flags), *["case"] * is_shared], keywords)
            )
            for _ in range(dice.pick([1, 1, 2] if "required" in keywords else [0, 0, 1, 1, 2])):
                values = texts(dice, count, ["1", "0"] if keywords.get("type") is bool else NUMBERS)
                short = [f"-{letter}{''.join(values[:1])}", *values[1:]]
                words.extend(dice.pick([dice.option(dice.pick(flags), *values)] * 3 + [short]))
        for name in dice.some(["source", "out-dir"], 0, 1) if has_arguments else ():
            keywords, count = dice.pick(CLICK_ARGUMENTS)
            made.append(("argument", [name], keywords))
            words.extend(["--"] * dice.chance(0.2) + texts(dice, count))
        return made

    outer = parameters(dice.some(NAMES[4:], 0, 2), False) if dice.chance(0.3) else None
    words += ["fit"] * (outer is not None)
    inner = parameters(dice.some(NAMES[:4], 1, 4), True)

    def real():
        import click as library

        def command(maker, made):
            def function(**values):
                calls.append(values)

            for kind, names, keywords in reversed(made):
                is_choice = isinstance(keywords.get("type"), list)
                typed = {"type": library.Choice(keywords["type"])} if is_choice else {}
                function = getattr(library, kind)(*names, **keywords | typed)(function)
            return maker("fit")(function)

        top = command(library.command, inner)
        if outer is not None:
            top, member = command(library.group, outer), top
            top.add_command(member)
        top.main(words, standalone_mode=False)
        return calls

    def ours(context):
        def field(kind, names, keywords):
            if annotation := keywords.get("type"):
                is_choice = isinstance(annotation, list)
                described = LiteralType(tuple(annotation)) if is_choice else describe(annotation)
                keywords = keywords | {"type": described}
            if kind == "option":
                return click.option(names, keywords)
            return click.argument(names[0], keywords)

        def record(made):
            return Record(dict, "fit", lambda: [field(*each) for each in made])

        top = record(inner) if outer is None else Commands({"fit": record(inner)}, record(outer))
        return click.parse(top, words, context)

    return Case(f"{outer}\n{inner}\n{words}", real, ours)


ABSL = [
    ("string", ["a", None], {}, ["b", "1"]),
    ("integer", [3, None, "4"], {}, NUMBERS),
    ("float", [0.5, 1], {}, ["1e-3", "2"]),
    ("bool", [True, False, None], {}, ["true", "False", "1", "f"]),
    ("enum", ["a"], {"enum_values": ["a", "b"]}, ["a", "b"]),
    ("enum_class", ["red"], {"enum_class": Colour}, ["dark_blue", "RED"]),
    ("list", ["a,b", ["c"], None], {}, ["1, 2", "x", '"a,b",c']),
    ("spaceseplist", ["a b"], {}, ["1 2", "x,y"]),
    ("multi_string", [None, "a", ["b"]], {}, ["c", "d"]),
    ("multi_integer", [[1]], {}, NUMBERS),
]


def absl_case(dice):
    flags, words = [], []
    for name in dice.some(NAMES, 1, 4):
        definer, defaults, keywords, usual = dice.pick(ABSL)
        flags.append((definer, name, dice.pick(defaults), keywords))
        for _ in range(dice.pick([0, 1, 1, 2])):
            if definer == "bool" and dice.chance(0.6):
                words.append(f"--{dice.pick(['', 'no'])}{name}")
            else:
                words += dice.option(dice.pick(["--", "--", "-"]) + name, *texts(dice, 1, usual))
    others = [["loose"], ["--", "--x"], ["--x=1"], ["--undefok=x", "--x"], ["--flagfile=more.txt"]]
    words += dice.pick(others + [[]] * 6)

    def real():
        from absl import flags as library

        values = library.FlagValues()
        for definer, name, default, keywords in flags:
            getattr(library, f"DEFINE_{definer}")(
                name, default, help="h", flag_values=values, **keywords
            )
        extra = values(["train.py", *words])[1:]
        return [values.flag_values_dict(), extra]

    def ours(context):
        described = {"enum_class": describe(Colour)}
        made = [absl.flag(*each[:3], each[3] | described) for each in flags]
        return list(absl.parse(made, words, context))

    return Case(f"{flags}\n{words}", real, ours, {"more.txt": f"# note\n--{flags[0][1]}=1\n"})
