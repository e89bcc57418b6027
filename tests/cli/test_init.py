import os
from pathlib import Path

import pytest
import yaml
from pre_commit.clientlib import load_config

from dynlint.core.findings import Analysis
from dynlint.core.readiness import Model
from dynlint.project.hook import HOOK_FLAGS, with_hook
from tests.cli.projects import CLEAN, MODEL, write
from tests.workspace.samples import FINDING, at

CONFIG = ".pre-commit-config.yaml"
WRITTEN = ["dynlint.toml", CONFIG, "dynlint-baseline.jsonl"]
OTHER = "- repo: meta\n  hooks:\n  - id: identity\n"


def test_a_repository_passes_after_init_and_fails_on_a_new_break(cli, monkeypatch, checkout):
    write("src/model.py", MODEL)
    write(".venv/lib/python3.12/site-packages/torch-2.6.0.dist-info/METADATA", "")
    monkeypatch.chdir("src")
    status, out, _ = cli("init")
    monkeypatch.chdir(checkout)
    assert status == 0 and "torch 2.6 (from the installed torch)" in out
    assert "Accepted 1 finding in ../dynlint-baseline.jsonl" in out
    [hook] = load_config(CONFIG)["repos"][0]["hooks"]
    assert hook["entry"] == f"dynlint check {HOOK_FLAGS}"
    os.rename(".venv", ".gone")
    assert cli().status == 0 and "torch 2.6 (from dynlint.toml)" in cli().out
    write("src/new.py", MODEL.replace("> 0", "> 1"))
    assert cli(f"{HOOK_FLAGS} src/new.py").status == 1


def test_a_second_run_changes_nothing(cli):
    write("model.py", MODEL)
    cli("init --target-torch '>=2.6'")
    before = [Path(name).read_bytes() for name in WRITTEN]
    assert b'\ntarget-torch = ">=2.6"\n' in before[0]
    write("other.py", MODEL.replace("> 0", "> 1"))
    status, out, _ = cli("init")
    assert (status, out.count("Kept")) == (0, 3) and "1 finding not in it" in out
    assert [Path(name).read_bytes() for name in WRITTEN] == before


def test_settings_and_pins_that_are_there_go_on_deciding(cli):
    write("model.py", CLEAN)
    write("requirements.txt", "torch==2.5.1")
    cli("init")
    assert "(from requirements.txt)" in cli().out
    Path("dynlint.toml").unlink()
    write("pyproject.toml", '[tool.dynlint]\nbaseline = "ci/accepted.jsonl"')
    assert "Kept the settings in pyproject.toml" in cli("init").out
    assert Path("ci/accepted.jsonl").exists() and not Path("dynlint.toml").exists()


def test_an_empty_folder_is_left_empty(cli):
    assert cli("init").status == 2 and os.listdir() == [".git"]


def test_the_sites_are_shown_and_only_the_default_output_folds(cli, monkeypatch):
    path = str(write("train.py", CLEAN).absolute())
    analysis = Analysis(
        findings=(FINDING._replace(location=at(3, path), sites=()),),
        models=(Model("Net", at(5, path), (), "site"),),
        sites=(at(5, path), at(7, path)),
    )
    monkeypatch.setattr("dynlint.workspace.run.run", lambda *_, **__: analysis)
    shown = [cli(flags) for flags in ("", "--show-all", "--output-format concise")]
    assert [(each.status, "train.py:3" in each.out) for each in shown] == [
        (1, False),
        (1, True),
        (1, True),
    ]
    assert "2 compile calls:\nready        train.py:5  Net\ntrain.py:7\n" in cli("init").out


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing yet",
        "repos:",
        f"repos:\n{OTHER}",
        f"\ufeffrepos:  # ours\n{OTHER}".rstrip(),
        "---\nfail_fast: true\nrepos:\n\n    # first\n    -   repo: meta\n        hooks: []\n",
        f"repos:\n{OTHER}\n# for the bot\nci:\n  skip: [identity]\n",
    ],
)
def test_the_hook_is_added_and_every_line_is_kept(text, line_end):
    text = text.replace("\n", line_end)
    edited = with_hook(text, "dynlint")
    before, after = yaml.safe_load(text) or {}, yaml.safe_load(edited)
    assert after["repos"].pop()["hooks"][0]["id"] == "dynlint"
    assert after == {**before, "repos": before.get("repos") or []}
    lines = iter(edited.splitlines())
    assert all(line in lines for line in text.splitlines())
    assert "\r" not in text or edited.count("\r\n") == edited.count("\n")


def test_a_list_in_brackets_is_left_to_the_user(cli):
    write("model.py", CLEAN)
    path = write(CONFIG, "repos: [{repo: meta, hooks: []}]")
    assert "Add this under `repos`" in cli("init").out
    assert path.read_text() == "repos: [{repo: meta, hooks: []}]"


def test_the_published_hooks_pass_the_same_flags():
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert all(hook["entry"].startswith(f"dynlint check {HOOK_FLAGS}") for hook in hooks)
