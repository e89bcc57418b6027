"""What the generated cases don't reach: the caller's own objects, callbacks, and no command."""

from dataclasses import replace

import pytest

from dynlint.launch.annotations import (
    Bound,
    ClassType,
    Commands,
    CustomType,
    Field,
    Record,
    UnionType,
)
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown
from dynlint.launch.parsers import (
    argparse,
    click,
    draccus,
    fire,
    hf,
    jsonargparse,
    pydantic,
    typer,
    tyro,
)
from dynlint.launch.parsers.argparse import Call, CustomAction

OPAQUE = object()
PARSERS = {
    "fire": lambda *given: fire.parse(*given)[0],
    "typer": lambda *given: typer.parse(*given)[0],
    "tyro": lambda *given: tyro.parse(*given).bound,
    "draccus": draccus.parse,
    "jsonargparse": lambda *given: jsonargparse.parse(*given)[0],
    "hf": lambda target, *given: hf.parse([target], *given).records[0],
}


def record(*fields, name="Options"):
    return Record(OPAQUE, name, lambda: fields)


def options(*keywords):
    added = [
        Call(0, "add_argument", [f"--{name}"], each)
        for name, each in zip("abc", keywords, strict=False)
    ]
    return [Call(None, "ArgumentParser", [OPAQUE], {"description": OPAQUE}), *added]


def test_argparse_passes_the_callers_objects_through(context):
    calls = options(
        {"default": OPAQUE},
        {"type": lambda text: OPAQUE, "choices": [1]},
        {"type": OPAQUE, "choices": OPAQUE},
    )
    values = argparse.parse(calls, 0, ["--b=2", "--c=3"], context).values
    assert (values["a"], values["b"], type(values["c"])) == (OPAQUE, OPAQUE, Unknown)


def test_argparse_hands_a_custom_action_its_values(context):
    def run(action, namespace, values, option):
        namespace[action.dest] = option, dict(each.split("=") for each in values)

    calls = options({"nargs": "*", "action": CustomAction(run)})
    assert argparse.parse(calls, 0, ["--a", "k=1"], context).values == {"a": ("--a", {"k": "1"})}


def test_one_parser_is_not_spoilt_by_another(context):
    calls = [*options({"nargs": OPAQUE}), Call(None, "ArgumentParser", (), {"add_help": False})]
    calls += [Call(2, "add_argument", ["-x"]), Call(None, "ArgumentParser", (), {"parents": [2]})]
    assert argparse.parse(calls, 4, ["-x1", "y"], context, allows_extra=True) == ({"x": "1"}, ["y"])
    with pytest.raises(NotUnderstood, match="nargs"):
        argparse.parse(calls, 0, [], context)


@pytest.mark.parametrize("word", ["--help", "--a", "--b=x", "--d"])
def test_argparse_neither_prints_nor_exits(context, capsys, word):
    with pytest.raises(Refused):
        argparse.parse(
            options({"action": "version", "version": "1"}, {"type": int}), 0, [word], context
        )
    assert capsys.readouterr() == ("", "")


def test_argparse_reads_no_file_of_arguments_outside_the_project(context, write):
    write({"inner.txt": "@../outer.txt", "../outer.txt": ""})
    calls = [Call(None, "ArgumentParser", (), {"fromfile_prefix_chars": "@"})]
    with pytest.raises(NotUnderstood, match="outside the project"):
        argparse.parse(calls, 0, ["@inner.txt"], context)


@pytest.mark.parametrize("library", PARSERS)
def test_what_is_required_is_unknown_until_a_command_is_given(library, context):
    target = record(Field("size", "int"), Field("net", "any", OPAQUE))
    given = PARSERS[library](target, [], replace(context, argv=None)).given
    assert (type(given["size"]), given.get("net", OPAQUE)) == (Unknown, OPAQUE)
    with pytest.raises(Refused, match="size"):
        PARSERS[library](target, [], context)


@pytest.mark.parametrize("library", sorted(PARSERS.keys() - {"fire"}))
def test_an_unknown_annotation_spoils_only_its_field(library, context):
    target = record(Field("dtype", Unknown("?"), None), Field("size", "int", 1))
    given = PARSERS[library](target, ["--dtype", "half", "--size", "2"], context).given
    assert (type(given["dtype"]), given["size"]) == (Unknown, 2)


@pytest.mark.parametrize("library", ["tyro", "draccus", "jsonargparse"])
def test_a_record_that_no_option_names_is_not_expanded(library, context):
    other = Record(OPAQUE, "Other", lambda: pytest.fail("it was expanded"))
    inner = record(Field("size", "int", 1))
    target = record(Field("model", inner, inner), Field("other", other, other))
    found = PARSERS[library](target, ["--model.size=2"], context)
    assert found == Bound(target, {"model": Bound(inner, {"size": 2})})


def test_a_converter_of_the_programs_is_called_back(context):
    command = record(click.option(["--size"], {"type": CustomType(lambda text: (OPAQUE, text))}))
    assert click.parse(command, ["--size=2"], context)[0].given == {"size": (OPAQUE, "2")}
    names = Field("names", CustomType(lambda words: words[0].split(",")), [], settings={"nargs": 1})
    assert tyro.parse(record(names), ["--names", "a,b"], context).bound.given == {
        "names": ["a", "b"]
    }


def test_pydantic_keeps_the_callers_objects_and_follows_aliases():
    model = record(Field("net", "int"), Field("is_on", "bool", settings={"alias": "on"}))
    assert pydantic.validate({"net": OPAQUE, "on": "no"}, model).given == {
        "net": OPAQUE,
        "is_on": False,
    }


def test_a_class_is_built_before_its_method_runs(context, write):
    own, fit = record(Field("seed", "int", 0)), record(Field("steps", "int", 1))
    wanted = [Bound(own, {"seed": 2}), Bound(fit, {"steps": 3})]
    app = Commands({"fit": fit}, own)
    assert fire.parse(app, ["fit", "--steps=3", "--seed=2"], context) == wanted
    write({"run.yaml": "seed: 2\nfit: {steps: 3}"})
    assert jsonargparse.parse(app, ["--config=run.yaml"], context) == wanted


def test_draccus_gives_up_where_an_option_would_change_a_yaml_alias(context, write):
    write({"run.yaml": "a: &shared {size: 1}\nb: *shared"})
    part = record(Field("size", "int", 0))
    target = record(Field("a", part), Field("b", part))
    assert draccus.parse(target, [], context, "run.yaml").given["b"].given == {"size": 1}
    with pytest.raises(NotUnderstood, match="alias"):
        draccus.parse(target, ["--a.size=2"], context, "run.yaml")


def test_tyro_names_a_subcommand_for_its_class(context):
    first, second = record(name="TrainLLMConfig"), record(name="Evaluate")
    assert tyro.parse(UnionType((first, second)), ["train-llm-config"], context).bound == Bound(
        first
    )


def test_a_subclass_that_cannot_be_looked_up_is_no_refusal(context):
    def find(name):
        raise NotUnderstood(f"{name} is in a package that isn't installed")

    target = record(Field("policy", UnionType((ClassType("Policy", find), "none")), None))
    for parse, word in ((draccus.parse, "--policy.type=act"), (jsonargparse.parse, "--policy=act")):
        with pytest.raises(NotUnderstood, match="isn't installed"):
            parse(target, [word], context)
