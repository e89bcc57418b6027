"""What the generated cases don't reach: unknown values, limits, and Hydra's own options."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynlint.launch.annotations import Bound, Field, ListType, Record
from dynlint.launch.configs import hydra, trees
from dynlint.launch.configs.interpolation import Resolvers, lookup, resolve
from dynlint.launch.configs.overrides import apply, parse_override
from dynlint.launch.configs.structured import structured, to_object
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown

NONE = Resolvers()
OPAQUE = object()


@pytest.fixture
def run(root, write, context):
    write(
        {
            "conf/main.yaml": "defaults: [model: small, override hydra/launcher: ray]\nseed: 1",
            "conf/model/small.yaml": "\ufeffsize: 1\r\n",
            "more/other.yaml": "defaults: [model: small]\nseed: 2",
            "more/model/large.yaml": "size: 9",
        }
    )

    def run(*words, **sources):
        script = str(root / "train.py")
        return hydra.main(script, "conf", "main", words, hydra.Sources(**sources), context, NONE)

    return run


@pytest.mark.parametrize(
    ("words", "seed", "size"),
    [
        ([], 1, 1),
        (["-cd", "more", "model=large"], 1, 9),
        (["--config-dir=more", "--config-name", "other.yaml"], 2, 1),
        (["-cp", "more", "-cn", "other", "model=large"], 2, 9),
        (["hydra.searchpath=[file://more]", "model=large"], 1, 9),
    ],
)
def test_the_options_of_hydra_choose_the_files(run, words, seed, size):
    assert run(*words).tree == {"seed": seed, "model": {"size": size}}


@pytest.mark.parametrize(
    ("word", "error", "cause"),
    [
        ("--multirun", NotUnderstood, "single run"),
        ("hydra.mode=MULTIRUN", NotUnderstood, "single run"),
        ("seed=range(1,3)", NotUnderstood, "sweep"),
        ("hydra.searchpath=[pkg://absent]", NotUnderstood, "install that package"),
        ("-cn=absent", NotUnderstood, "absent isn't there"),
        ("seed=1,2", Refused, "several values"),
        ("model=huge", Refused, "no config model/huge"),
        ("model.sise=2", Refused, r"did you mean model\.size"),
        ("--seed", Refused, "unrecognized"),
    ],
)
def test_what_gives_no_config_says_why(run, word, error, cause):
    with pytest.raises(error, match=cause):
        run(word)


def test_configs_that_include_each_other_end(run, write):
    write({"conf/model/loop.yaml": "defaults: [loop]"})
    with pytest.raises(NotUnderstood, match="include each other"):
        run("model=loop")


def test_a_stored_dataclass_converts_its_overrides(run):
    record = Record(OPAQUE, "Wide", lambda: [Field("width", "float", 1.0)])
    tree = run(
        "model=wide", "model.width=2", store={"model/wide": hydra.stored(structured(record))}
    ).tree
    built = to_object(resolve(tree, ["model"], NONE), keeps_tuples=True)
    assert (built, type(built.given["width"])) == (Bound(record, {"width": 2.0}), float)


@pytest.mark.parametrize(("keeps_tuples", "wanted"), [(True, (1, 2)), (False, [1, 2])])
def test_a_tuple_stays_one_only_in_later_releases(keeps_tuples, wanted):
    record = Record(OPAQUE, "Optimizer", lambda: [Field("betas", ListType("int", "tuple"), (1, 2))])
    assert to_object(structured(record), keeps_tuples).given == {"betas": wanted}


def test_the_hydra_resolver_knows_what_no_run_decides(run, root):
    keys = ["runtime.choices.model", "job.name", "runtime.cwd", "runtime.output_dir"]
    tree, resolvers = run(*(f"+k{at}=${{hydra:{key}}}" for at, key in enumerate(keys)))
    *known, unknown = (resolve(tree, [f"k{at}"], resolvers) for at in range(4))
    assert (known, type(unknown)) == (["small", "train", str(root)], Unknown)


def test_an_unknown_resolver_spoils_only_what_reads_it():
    found = resolve({"a": "${now:%H}", "b": "x/${a}", "c": "${d}", "d": 1}, [], NONE)
    assert found["a"] == found["b"] == Unknown("only a run can tell what the resolver now gives")
    assert found["c"] == 1


def test_a_value_of_the_callers_passes_through():
    tree = trees.merge([{"a": 1, "b": "${a}", "c": "${a}!"}, {"a": OPAQUE}], NONE)
    found = resolve(tree, [], NONE)
    assert (found["b"], type(found["c"])) == (OPAQUE, Unknown)
    assert type(trees.merge([tree, {"a": {"x": 1}}], NONE)["a"]) is Unknown


def test_a_read_sees_later_changes_and_tells_where_a_node_lies():
    tree = {"on": False, "model": {"check": "${on}"}, "alias": "${model}"}
    changed = trees.update(tree, "on", True, NONE)
    assert [lookup(each, ["alias", "check"], NONE).value for each in (tree, changed)] == [
        False,
        True,
    ]
    assert lookup(tree, ["alias"], NONE).path == ("model",)
    assert lookup(tree, ["absent"], NONE) is None


@pytest.mark.parametrize("link", ["${kN}${kN}", ["${kN}", "${kN}"], "${top}"])
def test_references_that_double_or_circle_end(link):
    tree = {"k0": "x", "top": "${k22}"}
    for n in range(22):
        is_text = isinstance(link, str)
        tree[f"k{n + 1}"] = link.replace("N", str(n)) if is_text else [f"${{k{n}}}"] * 2
    assert type(resolve(tree, ["top"], NONE)) is Unknown


PIECES = [
    "${",
    "}",
    "{",
    "[",
    "]",
    "a",
    "l",
    ".",
    ":",
    ",",
    "'",
    "\\",
    "0",
    " ",
    "oc.select:",
    "oc.decode:",
    "=",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "+", "~", "@"]), max_size=9).map("".join))
def test_any_text_gives_a_value_or_a_reason_and_changes_nothing(text):
    tree = {"a": {"a": text}, "l": [1]}
    assert resolve(tree, [], NONE)["l"] == [1]
    for change in (
        lambda: apply(parse_override(text), tree, NONE),
        lambda: trees.with_dotlist(tree, [text], NONE),
    ):
        try:
            assert isinstance(change(), dict)
        except (Refused, NotUnderstood) as error:
            assert str(error)
    assert tree == {"a": {"a": text}, "l": [1]}
