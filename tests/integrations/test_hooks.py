"""Runs each hook's command as pre-commit would for a commit of some files."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from pre_commit.clientlib import load_manifest

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
MODEL = """\
import torch

from helper import clip


class Net(torch.nn.Module):
    def forward(self, x):
        b, c, h, w = x.shape
        return clip(x).view(b, c, int(h * w / 4), 4)
"""
HELPER = "def clip(x):\n    return x if x.sum() > 0 else -x\n"


COUNTING = MODEL.replace("clip(x).view(b, c, int(h * w / 4), 4)", "x if clip(x) else -x")
FIRST_RELEASE = {
    "entry": "dynlint check --force-exclude --follow-calls --show-all",
    "pass_filenames": True,
    "always_run": False,
}
HOOKS = {each["id"]: each for each in load_manifest(str(MANIFEST))} | {"0.1": FIRST_RELEASE}
SETTINGS = '[tool.dynlint]\nexclude = ["vendored.py"]\n'


@pytest.fixture
def commit(tmp_path):
    def run(name, change):
        """None deletes a file."""
        for path, text in change.items():
            (tmp_path / path).unlink() if text is None else (tmp_path / path).write_text(text)
        hook = HOOKS[name]
        files = [path for path, text in change.items() if text and path.endswith(".py")]
        assert files or hook["always_run"]
        command = [sys.executable, "-m", *shlex.split(hook["entry"])]
        command += files if hook["pass_filenames"] else ()
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    return run


@pytest.mark.parametrize("name", HOOKS)
def test_a_commit_that_breaks_an_unchanged_caller_is_refused(commit, name):
    files = {"net.py": COUNTING, "helper.py": "def clip(x):\n    return x.shape[0] > 1\n"}
    assert commit(name, {**files, "vendored.py": HELPER + MODEL}).returncode == 0
    result = commit(name, {"helper.py": "def clip(x):\n    return x.sum() > 1\n"})
    assert result.returncode == 1 and "net.py:9:" in result.stdout


@pytest.mark.parametrize("name", HOOKS)
@pytest.mark.parametrize("change", [{"pyproject.toml": ""}, {"dynlint.toml": None}])
def test_so_is_one_that_changes_no_code_that_breaks(commit, name, change):
    files = {"vendored.py": MODEL.replace("from helper import clip", HELPER), "other.py": "a = 1"}
    if "dynlint.toml" in change:
        files |= {"dynlint.toml": SETTINGS, "pyproject.toml": ""}
    assert commit(name, files).returncode == 0
    beside = {} if HOOKS[name]["always_run"] else {"other.py": "a = 2"}
    assert commit(name, change | beside).returncode == 1


def test_the_fix_hook_edits_only_the_changed_files(commit, tmp_path):
    others = {"helper.py": HELPER, "old.py": MODEL}
    commit("dynlint", others)
    commit("dynlint-fix", {"notes.txt": "no code"})
    commit("dynlint-fix", {"net.py": MODEL, "vendored.py": MODEL})
    assert "h * w // 4" in (tmp_path / "net.py").read_text()
    for name, text in {**others, "vendored.py": MODEL}.items():
        assert (tmp_path / name).read_text() == text
