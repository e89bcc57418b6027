"""Runs each pre-commit hook's command as pre-commit would, on the changed files alone."""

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


@pytest.fixture
def hook(tmp_path):
    entries = {each["id"]: each["entry"] for each in load_manifest(str(MANIFEST))}
    (tmp_path / "pyproject.toml").write_text('[tool.dynlint]\nexclude = ["vendored.py"]\n')
    for name, text in (("net.py", MODEL), ("vendored.py", MODEL), ("helper.py", HELPER)):
        (tmp_path / name).write_text(text)

    def run(name, *files):
        command = [sys.executable, "-m", *shlex.split(entries[name]), *files]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_hook_reports_what_a_changed_file_reaches(hook):
    result = hook("dynlint", "net.py")
    assert result.returncode == 1
    assert "helper.py:2:17" in result.stdout


def test_the_hook_honours_excludes(hook):
    assert hook("dynlint", "vendored.py").returncode == 0


def test_the_fix_hook_edits_only_the_changed_files(hook, tmp_path):
    hook("dynlint-fix", "net.py", "vendored.py")
    assert "h * w // 4" in (tmp_path / "net.py").read_text()
    assert (tmp_path / "vendored.py").read_text() == MODEL
    assert (tmp_path / "helper.py").read_text() == HELPER
