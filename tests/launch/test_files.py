import json
from dataclasses import replace
from pathlib import Path

import pytest

import dynlint.launch
from dynlint.launch import data
from dynlint.launch.checkpoints import load_config
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown
from tests.source.test_disk import direct_accesses

TEXTS = {"json": '{"a": [1,\n"é"]}', "yaml": "a:\n- 1\n- é\n", "toml": 'a = [1,\n"é"]\n'}


@pytest.mark.parametrize("form", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_file_is_read_however_it_is_saved(form, encoding, end):
    assert data.load(TEXTS[form].replace("\n", end).encode(encoding), form, "f") == {"a": [1, "é"]}


def test_only_some_dialects_read_an_exponent_as_a_number():
    found = [data.parse("1e-3", form, "f") for form in ("yaml", "yaml-floats", "omegaconf")]
    assert found == ["1e-3", 0.001, 0.001]


def test_a_tag_that_would_run_code_spoils_only_its_value(tmp_path):
    text = f"a: !!python/object/apply:os.mkdir [{tmp_path / 'ran'}]\nb: !!python/tuple [1]"
    loaded = data.parse(text, "yaml", "f")
    assert (type(loaded["a"]), loaded["b"]) == (Unknown, (1,))
    assert not (tmp_path / "ran").exists()


def aliases(line):
    return "a0: &a0 {k: 1}\n" + "\n".join(
        f"a{n + 1}: &a{n + 1} " + line.replace("N", str(n)) for n in range(40)
    )


@pytest.mark.parametrize(
    ("content", "form", "error", "cause"),
    [
        (b"{", "json", Refused, "isn't valid JSON"),
        (b"a = ", "toml", Refused, "isn't valid TOML"),
        (b"a: 1\n b: [", "yaml", Refused, "line 2"),
        (b"a: !!bool x", "yaml", Refused, "isn't valid YAML"),
        (b"a: 1\na: 2", "omegaconf", Refused, "repeats a key"),
        ("a: 1".encode("utf-16"), "yaml", NotUnderstood, "UTF-8"),
        (b" " * (data.MAX_BYTES + 1), "json", NotUnderstood, "larger than"),
        (b" " * (data.MAX_YAML_BYTES + 1), "yaml", NotUnderstood, "more than"),
        (b"[" * 100_000, "json", NotUnderstood, "levels"),
        (b"[" * 100_000, "yaml", NotUnderstood, "levels"),
        (b"&a [*a]", "yaml", NotUnderstood, "levels"),
        (aliases("[*aN, *aN]").encode(), "yaml", NotUnderstood, "values"),
        (aliases("{<<: [*aN, *aN]}").encode(), "yaml", NotUnderstood, "values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gives_its_cause(content, form, error, cause):
    with pytest.raises(error, match=f"^name.*{cause}"):
        data.load(content, form, "name")


def test_a_file_outside_the_project_is_read_only_if_the_command_names_it(context, root, write):
    write({"../other/a.json": "1"})
    (root / "link.json").symlink_to(root.parent / "other/a.json")
    for path in ("../other/a.json", "link.json"):
        with pytest.raises(NotUnderstood, match="outside the project"):
            replace(context, argv=["train.py", "..", "/", "."]).load(path, "json")
    for word in ("../other/a.json", "--config=../other/a.json", "../other"):
        assert replace(context, argv=["train.py", word]).load("../other/a.json", "json") == 1


def test_a_checkpoint_in_a_folder_wins_over_the_cache(context, write):
    write({"org/net/unet/config.json": '{"depth": 2}'})
    assert load_config("org/net", context, {}, subfolder="unet") == {"depth": 2}
    with pytest.raises(NotUnderstood, match=r"org/net/config\.json isn't there"):
        load_config("org/net", context, {})


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("HF_HUB_CACHE", ""),
        ("HF_HOME", "hub"),
        ("XDG_CACHE_HOME", "huggingface/hub"),
        ("HOME", ".cache/huggingface/hub"),
    ],
)
def test_a_checkpoint_is_found_in_the_hub_cache(context, tmp_path, variable, below):
    model = tmp_path / "cache" / below / "models--org--net"
    for folder in ("refs", "blobs", "snapshots/old", "snapshots/new"):
        (model / folder).mkdir(parents=True)
    (model / "refs/main").write_text("new")
    for commit in ("old", "new"):
        (model / "blobs" / commit).write_text(json.dumps(commit))
        (model / "snapshots" / commit / "config.json").symlink_to(f"../../blobs/{commit}")
    machine = {variable: str(tmp_path / "cache")}
    assert load_config("org/net", context, machine) == "new"
    assert load_config("org/net", context, machine, revision="old") == "old"
    assert load_config("org/net", replace(context, variables=machine), {variable: "no"}) == "new"
    with pytest.raises(NotUnderstood, match=r"`hf download org/other config\.json` would settle"):
        load_config("org/other", context, machine)


def test_every_look_at_the_disk_is_recorded():
    paths = Path(dynlint.launch.__file__).parent.rglob("*.py")
    assert [name for path in paths for name in direct_accesses(path.read_text("utf-8"))] == []
