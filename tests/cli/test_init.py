import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pre_commit.clientlib import load_config

from dynlint.cli.setup.pre_commit import hook_repository, with_repository
from dynlint.core.findings import Analysis
from dynlint.core.readiness import Readiness
from tests.cli.projects import CALLER, CLEAN, HELPER, MODEL, write
from tests.workspace.samples import FINDING, at

CONFIG = ".pre-commit-config.yaml"
WRITTEN = ["dynlint.toml", CONFIG, "dynlint-baseline.jsonl"]
OTHER = "- repo: meta\n  hooks:\n  - id: identity\n"
SITE = ".venv/lib/python3.12/site-packages"


def hook_flags(number=-1):
    [hook] = load_config(CONFIG)["repos"][number]["hooks"]
    assert hook["always_run"] and not hook["pass_filenames"]
    return hook["entry"].partition(" ")[2]


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def test_a_repository_passes_after_init_and_fails_on_a_new_break(cli, monkeypatch, checkout):
    write("src/model.py", MODEL)
    write(".venv/lib/python3.12/site-packages/torch-2.6.0.dist-info/METADATA", "")
    monkeypatch.chdir("src")
    status, out, _ = cli("init")
    monkeypatch.chdir(checkout)
    assert status == 0 and "torch 2.6 (from the installed torch)" in out
    assert "Accepted 1 finding in ../dynlint-baseline.jsonl" in out
    os.rename(".venv", ".gone")
    assert cli().status == 0 and "torch 2.6 (from dynlint.toml)" in cli().out
    write("src/new.py", MODEL.replace("> 0", "> 1"))
    assert cli(hook_flags()).status == 1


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
        models=(Readiness("Net", at(5, path), (), "site"),),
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
        f"repos:\n{OTHER}    args: [\n      --quiet,\n]\n",
        f"repos:\n{OTHER}    args: [a,\nb]\nfail_fast: true\n",
        f"repos:\n{OTHER}    name: |+\n      kept\n\nfail_fast: true\n",
        f"repos:\n{OTHER}    name: 'two\n\n# lines'\n",
        f'"repos": &all\n{OTHER}...\n',
        "repos:  # none yet\nfail_fast: true\n",
        "fail_fast: true",
    ],
)
def test_the_hook_is_added_and_every_line_is_kept(text, line_end):
    text = text.replace("\n", line_end)
    edited = with_repository(text, hook_repository("dynlint", "."))
    before, after = yaml.safe_load(text) or {}, yaml.safe_load(edited)
    assert after["repos"].pop()["hooks"][0]["id"] == "dynlint"
    assert after == {**before, "repos": before.get("repos") or []}
    lines = iter(edited.splitlines())
    assert all(line in lines for line in text.splitlines())
    assert "\r" not in text or edited.count("\r\n") == edited.count("\n")


@pytest.mark.parametrize("listed", ["[]", "[{repo: meta, hooks: []}]", "[\n  {repo: meta},\n]"])
def test_the_hook_is_added_to_a_list_in_brackets(listed):
    repository = hook_repository("dynlint", "a: b")
    edited = with_repository(f"repos: {listed}  # ours\n", repository)
    assert yaml.safe_load(edited)["repos"] == [*yaml.safe_load(listed), repository]
    assert edited.endswith("]  # ours\n")


@pytest.mark.parametrize("text", ["repos: [", "- repo: meta", "a: &a [{}]\nrepos: *a", "repos: 3"])
def test_a_config_that_cannot_be_edited_safely_is_left_to_the_user(cli, text):
    write("model.py", CLEAN)
    path = write(CONFIG, text)
    assert "Add this under `repos`" in cli("init").out
    assert path.read_text() == text


def test_a_hook_of_the_first_release_is_made_to_run_on_every_commit(cli):
    write("model.py", CLEAN)
    entry = "    entry: dynlint check --force-exclude --follow-calls --show-all  # ours\n"
    text = f"repos:\n- repo: local\n  hooks:\n  - id: dynlint\n{entry}    language: system\n"
    path = write(CONFIG, text)
    cli("init")
    assert path.read_text() == text.replace(entry, f"    always_run: true\n{entry}")


def test_each_project_of_a_checkout_gets_a_hook_for_its_own_folder(cli, monkeypatch, checkout):
    for name in ("one", "two", "other"):
        write(f"{name}/dynlint.toml", "")
        write(f"{name}/model.py", MODEL)
    for name in ("one", "two", "two"):
        monkeypatch.chdir(checkout / name)
        cli("init")
    monkeypatch.chdir(checkout)
    assert len(load_config(CONFIG)["repos"]) == 2
    assert [cli(hook_flags(number)).status for number in (0, 1)] == [0, 0]
    write("two/new.py", MODEL.replace("> 0", "> 1"))
    assert [cli(hook_flags(number)).status for number in (0, 1)] == [0, 1]


@pytest.mark.parametrize("has_settings", [False, True])
@pytest.mark.parametrize("flags", ["", "--python none", "--python bare", "--target-torch 2.13"])
def test_the_hook_passes_at_once_and_without_the_environment(cli, flags, has_settings):
    """One file breaks only with the package `extras`, and the other only without it."""
    write(f"{SITE}/torch-2.8.0.dist-info/METADATA", "")
    write(f"{SITE}/extras.py", HELPER)
    write("bare/lib/python3.12/site-packages/torch-2.8.0.dist-info/METADATA", "")
    write("with_it.py", CALLER.replace("from ops", "from extras"))
    optional = "import importlib.util\n\nHAS = importlib.util.find_spec('extras') is not None\n"
    script = MODEL.replace("if x.sum()", "if not HAS and x.sum()")
    write("without.py", f"{optional}{script}\ntorch.compile(Net())(torch.ones(3))\n")
    if has_settings:
        write("dynlint.toml", "")
    assert cli(f"init {flags}").status == 0
    assert cli(hook_flags()).status == 0
    shutil.rmtree(".venv")
    shutil.rmtree("bare")
    assert cli(hook_flags()).status == 0


@pytest.mark.parametrize("rules", ["*.jsonl", "*.toml\r\n.*\r\n!.gitignore\r\ndynlint*\r\n"])
def test_git_is_told_not_to_ignore_what_a_clone_needs(cli, rules):
    git("init", "-q")
    write("model.py", MODEL)
    Path(".gitignore").write_bytes(rules.encode())
    cli("init")
    git("add", "-A")
    assert set(WRITTEN) <= set(git("ls-files").split())
    assert Path(".gitignore").read_bytes().startswith(rules.encode())


def test_a_baseline_in_an_ignored_folder_is_named(cli):
    git("init", "-q")
    write("model.py", MODEL)
    write(".gitignore", "ci/")
    write("dynlint.toml", 'baseline = "ci/accepted.jsonl"')
    assert "git add --force ci/accepted.jsonl" in cli("init").out


@pytest.mark.skipif(os.name != "posix", reason="the launcher is a shell script")
def test_the_hook_starts_dynlint_from_the_checkout_or_else_from_the_path(cli, monkeypatch):
    write("model.py", CLEAN)
    for folder in ("my env/bin", "../elsewhere"):
        write(f"{folder}/dynlint", f"#!/bin/sh\necho {folder} $1").chmod(0o755)
    monkeypatch.setattr(sys, "executable", os.path.abspath("my env/bin/python"))
    cli("init")
    entry = load_config(CONFIG)["repos"][0]["hooks"][0]["entry"].split()
    monkeypatch.setenv("PATH", os.path.abspath("../elsewhere"))
    assert subprocess.check_output(entry) == b"my env/bin check\n"
    shutil.rmtree("my env")
    assert subprocess.check_output(entry) == b"../elsewhere check\n"
