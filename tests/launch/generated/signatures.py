"""Cases for the libraries that make their options from a signature or a dataclass."""

import inspect
import json
import sys
from typing import Annotated

import yaml

from dynlint.launch.annotations import Commands
from dynlint.launch.parsers import draccus, fire, hf, jsonargparse, pydantic, typer, tyro
from tests.launch.binding import build, record
from tests.launch.generated import schemas
from tests.launch.generated.cases import Case
from tests.launch.generated.schemas import KINDS, REQUIRED, Slot, given, listed, slots, value


def spaced(item):
    if isinstance(item, dict):
        return [str(word) for pair in item.items() for word in pair]
    return list(map(str, item if isinstance(item, list) else [item]))


def as_yaml(item):
    return item if isinstance(item, str) else json.dumps(item)


def stray(dice):
    return dice.pick([["--nothing", "1"], ["loose"], ["--depth"]]) if dice.chance(0.04) else []


def made_calls(calls, results):
    build(results)
    return calls


def typer_case(dice):
    kinds = [
        "int",
        "float",
        "str",
        "bool",
        "path",
        "colour",
        "literal",
        "int?",
        "str?",
        "bool?",
        "ints",
        "strs?",
        "pair",
        "mixed",
    ]
    fields, calls, words, settings = slots(dice, kinds, required=0.2), [], [], {}
    fields = [e for e in fields if e.default is not REQUIRED or e.kind not in ("ints", "strs?")]
    for each in fields:
        if dice.chance(0.3):
            names = [f"--{each.name}-x", f"-{chr(ord('a') + len(settings))}"] * dice.chance(0.5)
            settings[each.name] = {"marker": "Option", "param_decls": names}
    for each in given(dice, fields):
        names = settings.get(each.name, {}).get("param_decls")
        flag = dice.pick(names) if names else f"--{each.name.replace('_', '-')}"
        if each.default is REQUIRED and each.name not in settings:
            words += spaced(value(dice, each))
        elif each.kind.startswith("bool"):
            words.append(flag.replace("--", dice.pick(["--", "--no-"])))
        elif each.kind in ("ints", "strs?"):
            words += [word for item in spaced(value(dice, each)) for word in (flag, item)]
        else:
            words += dice.option(flag, *spaced(value(dice, each)))
    is_group = dice.chance(0.3)
    words = ["run-it"] * is_group + words + stray(dice)

    def real():
        import typer as library

        def marked(slot):
            option = library.Option(*settings[slot.name]["param_decls"])
            return slot._replace(annotation=Annotated[slot.annotation, option])

        app = library.Typer(add_completion=False)
        marks = [marked(each) if each.name in settings else each for each in fields]
        for name in ["run_it", "other"][: 1 + is_group]:
            app.command()(schemas.function(name, marks, calls))
        app(words, standalone_mode=False)
        return calls

    def ours(context):
        function = schemas.function("run_it", fields, calls)
        function.SETTINGS = settings
        command = Commands({"run-it": record(function)}) if is_group else record(function)
        return made_calls(calls, typer.parse(command, words, context))

    return Case(f"{listed(fields)}\n{settings}\n{words}", real, ours)


def fire_case(dice):
    fields, calls, words = slots(dice, ["int", "str", "bool", "ints", "any"], required=0.2), [], []
    function = schemas.function("run_it", fields, calls, dice.pick(["", "", "**more", "*rest"]))
    for each in given(dice, fields):
        text = dice.pick([str(value(dice, each))] * 4 + ["a,b", "[a, 1]", "{k: v}", "1+2", "'q'"])
        name = dice.pick([each.name, each.name.replace("_", "-"), each.name[0]])
        forms = [[text], [f"--{name}"], [f"--no{name}"], *[dice.option(f"--{name}", text)] * 4]
        words += dice.pick(forms)
    is_group = dice.chance(0.3)
    words = [dice.pick(["run-it", "run_it"])] * is_group + words + stray(dice)

    def real():
        import fire as library

        library.Fire({"run_it": function} if is_group else function, words)
        return calls

    def ours(context):
        component = Commands({"run_it": record(function)}) if is_group else record(function)
        return made_calls(calls, fire.parse(component, words, context))

    return Case(f"{listed(fields)} {inspect.signature(function)}\n{words}", real, ours)


def nested(dice, kinds, name="inner_part", may_be_none=False):
    """A slot that holds a dataclass, and that dataclass's own slots."""
    fields = slots(dice, kinds, 3, required=0.05)
    made = schemas.dataclass("InnerPart", fields)
    default = schemas.instance(dice, made, fields) if dice.chance(0.7) else REQUIRED
    if may_be_none and dice.chance(0.25):
        return Slot(name, made | None, None, f"({listed(fields)})?"), fields
    return Slot(name, made, default, f"({listed(fields)})"), fields


def tyro_case(dice):
    kinds = [each for each in KINDS if each != "any"]
    top, (part, inner) = slots(dice, kinds), nested(dice, kinds)
    first, second = slots(dice, kinds, 2, 0), slots(dice, kinds, 2, 0)
    adam, sgd = schemas.dataclass("AdamW", first), schemas.dataclass("SGDConfig", second)
    default = dice.pick([REQUIRED, schemas.instance(dice, adam, first)])
    union = [Slot("optim", adam | sgd, default, f"({listed(first)} | {listed(second)})")]
    union *= dice.chance(0.25)
    names = ["FlagConversionOff", "Suppress", "Fixed", "FlagCreatePairsOff", "Positional"]
    marks = {
        e.name: dice.pick(names) for e in top if dice.chance(0.15) and e.default is not REQUIRED
    }
    marks = {n: m for n, m in marks.items() if m != "Positional" or not union}

    def options(prefix, fields):
        words = []
        for each in given(dice, fields):
            name = dice.pick([prefix + each.name, (prefix + each.name).replace("_", "-")])
            if not prefix and marks.get(each.name) == "Positional":
                words += spaced(value(dice, each))
            elif each.kind == "bool" and each.default is not REQUIRED and dice.chance(0.9):
                words.append(f"--{prefix}{dice.pick(['', 'no-', 'no_'])}{each.name}")
            else:
                words += dice.option(f"--{name}", *spaced(value(dice, each)))
        return words

    words = options("", top) + options("inner_part.", inner)
    if union and dice.chance(0.8):
        name, fields = dice.pick([("adam-w", first), ("sgd-config", second)])
        words += [f"optim:{name}", *options("optim.", fields)]
    words += stray(dice)

    def real():
        import tyro as library

        def marked(slot):
            marker = getattr(library.conf, marks[slot.name])
            return slot._replace(annotation=Annotated[slot.annotation, marker])

        fields = [marked(each) if each.name in marks else each for each in top]
        return library.cli(schemas.dataclass("Top", [*fields, part, *union]), args=words)

    def ours(context):
        made = schemas.dataclass("Top", [*top, part, *union])
        made.SETTINGS = {name: {"markers": [mark]} for name, mark in marks.items()}
        return tyro.parse(record(made), words, context).bound

    return Case(f"{listed([*top, part, *union])}\n{marks}\n{words}", real, ours)


def dotted(dice, prefix, fields, config):
    """Options for some of the fields. Others go into the `config` instead."""
    words = []
    for each in given(dice, fields):
        if config is not None and dice.chance(0.5):
            config[each.name] = value(dice, each)
        if config is None or each.name not in config or dice.chance(0.3):
            words += dice.option(f"--{prefix}{each.name}", as_yaml(value(dice, each)))
    return words


def draccus_case(dice):
    top, (part, inner) = slots(dice, KINDS), nested(dice, KINDS, may_be_none=True)
    choices = {"act": slots(dice, KINDS, 2), "diffusion": slots(dice, KINDS, 2)}
    config = {} if dice.chance(0.4) else None
    words = dotted(dice, "", top, config)
    words += dotted(dice, "inner_part.", inner, config and config.setdefault("inner_part", {}))
    if dice.chance(0.6):
        name = dice.pick(choices)
        words += dice.option("--policy.type", dice.pick([name] * 9 + ["other"]))
        words += dotted(dice, "policy.", choices[name], None)
    words += stray(dice) + ["--config_path=run.yaml"] * (config is not None)

    def classes(*bases):
        base = schemas.dataclass("Policy", [], bases)
        made = {name: schemas.dataclass(name, each, (base,)) for name, each in choices.items()}
        return (
            base,
            made,
            schemas.dataclass("Top", [*top, part, Slot("policy", base | None, None, "")]),
        )

    def real():
        import draccus as library

        base, made, whole = classes(library.ChoiceRegistry)
        for name, each in made.items():
            base.register_subclass(name, each)
        return library.parse(whole, args=words)

    def ours(context):
        base, made, whole = classes()
        base.CHOICES = made
        return draccus.parse(record(whole), words, context)

    text = f"{listed([*top, part])}\n{[listed(each) for each in choices.values()]}\n{words}"
    return Case(text, real, ours, {"run.yaml": yaml.safe_dump(config)})


class Data:
    def __init__(self, size: int = 1):
        self.size = size


class Texts(Data):
    def __init__(self, folder: str, size: int = 2):
        self.folder, self.size = folder, size


class Images(Data):
    def __init__(self, crop: tuple[int, int] | None = None):
        self.crop = crop


Data.CHOICES = {each.__name__: each for each in (Data, Texts, Images)}
Data.CHOICES[f"{__name__}.Texts"] = Texts
DATA_WORDS = [
    ["--data", "Images"],
    ["--data", "Texts", "--data.folder", "a"],
    [f"--data={__name__}.Texts", "--data.init_args.folder=3", "--data.size=4"],
    ["--data.class_path=Images", "--data.crop=[1,2]"],
    ["--data", "{class_path: Texts, init_args: {folder: b}}"],
    ["--data", "sub/data.yaml", "--data.size", "9"],
    ["--data.size", "5"],
    ["--data.size", "5", "--data", "Texts", "--data.folder=c"],
    ["--data", "Texts"],
    ["--data", "Sounds"],
    ["--data=null"],
    ["--optimizer", "SGD"],
    ["--optimizer.lr", "1e-3"],
    ["--optimizer={class_path: SGD}", "--optimizer.init_args.lr=0.1"],
    ["--tags+=b", "--tags+", "[c, d]"],
    ["--optim=Adam"],
]


def jsonargparse_case(dice):
    top, calls = slots(dice, KINDS, required=0.2), []
    part, inner = nested(dice, KINDS, may_be_none=True)
    more = [Slot("data", Data | None, None, "Data?"), Slot("optimizer", str | dict, "Adam", "")]
    fields = [*top, part, *more, Slot("tags", list[str], ["a"], "")]
    fields.sort(key=lambda each: each.default is not REQUIRED)
    function = schemas.function("run", fields, calls)
    leading = [each for each in top if each.default is REQUIRED and "?" not in each.kind]
    words = [as_yaml(value(dice, each)) for each in leading]
    config = {} if dice.chance(0.4) else None
    words += dotted(dice, "", [each for each in top if each not in leading], config)
    words += ["--config", "run.yaml"] * (config is not None)
    words += dotted(dice, "inner_part.", inner, config and config.setdefault("inner_part", {}))
    words += [word for each in dice.some(DATA_WORDS, 0, 2) for word in each] + stray(dice)
    is_group = dice.chance(0.3)
    words = ["run"] * is_group + words

    def real():
        import jsonargparse as library

        library.auto_cli({"run": function, "stop": function} if is_group else function, words)
        return calls

    def ours(context):
        component = Commands({"run": record(function)}) if is_group else record(function)
        return made_calls(calls, jsonargparse.parse(component, words, context))

    files = {"sub/data.yaml": "class_path: Texts\ninit_args: {folder: d}\n"}
    files["run.yaml"] = yaml.safe_dump(config)
    return Case(f"{listed([*top, part])}\n{words}", real, ours, files)


def hf_case(dice):
    kinds = "int float str bool path literal numbers colour int? str? bool? int|str ints strs?"
    fields, words = slots(dice, kinds.split(), 6), []
    made = [schemas.dataclass("First", fields[:2]), schemas.dataclass("Second", fields[2:])]
    for each in given(dice, fields):
        name = dice.pick([each.name] * 3 + [each.name.replace("_", "-"), each.name[:-1]])
        if each.kind.startswith("bool") and dice.chance(0.5):
            words.append(f"--{dice.pick(['', '', 'no_'])}{name}")
        else:
            words += dice.option(f"--{name}", *spaced(value(dice, each)))
    words += stray(dice)

    def real():
        from transformers import HfArgumentParser

        sys.argv[:] = ["train.py"]
        return list(HfArgumentParser(made).parse_args_into_dataclasses(words))

    def ours(context):
        return hf.parse([record(each) for each in made], words, context).records

    return Case(f"{listed(fields)}\n{words}", real, ours)


def pydantic_case(dice):
    top, inner = slots(dice, KINDS), slots(dice, KINDS, 2)
    values = {each.name: value(dice, each) for each in given(dice, top)}
    values["part"] = {each.name: value(dice, each) for each in given(dice, inner)}
    values |= {"nothing": 1} if dice.chance(0.1) else {}
    config = dice.pick([{}, {}, {}, {"extra": "forbid"}, {"use_enum_values": True}])

    def real():
        import pydantic as library

        def model(name, fields, config):
            made = {
                e.name: (e.annotation, ... if e.default is REQUIRED else e.default) for e in fields
            }
            return library.create_model(name, __config__=config, **made)

        part = Slot("part", model("Part", inner, {}), REQUIRED, "")
        return model("Top", [*top, part], config)(**values)

    def ours(context):
        part = Slot("part", schemas.dataclass("Part", inner), REQUIRED, "")
        made = schemas.dataclass("Top", [*top, part])
        made.CONFIG = config
        return pydantic.validate(values, record(made))

    return Case(f"{listed(top)} ({listed(inner)}) {config}\n{values}", real, ours)
