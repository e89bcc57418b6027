"""A real client, with the set-up that the manual gives."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.cli.projects import CALLER
from tests.semantic.trees import write_tree

HERE = Path(__file__).parent
OPS = """def gate(x):
    "é"; n = x.sum().item()
    if x.sum() > n:
        return x.T
    y = torch.autograd.Variable(x.relu())
    return y
import torch
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim 0.11 or newer on PATH")
def test_neovim_shows_findings_and_applies_actions(tmp_path):
    root = tmp_path / "project"
    settings = '[tool.dynlint]\ntarget-torch = "2.13"\n'
    write_tree(root, {"pyproject.toml": settings, "model.py": CALLER, "ops.py": OPS})
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "XDG_STATE_HOME": str(tmp_path)}
    config = HERE.parents[1] / "editors/neovim/dynlint.lua"
    command = ["nvim", "--clean", "-n", "--headless", "-l", HERE / "neovim.lua", config]
    seen = json.loads(subprocess.check_output(command, cwd=root, env=environment))
    assert seen["open"] == "2:14 DYN102, 3:7 DYN101, 5:8 DYN403"
    assert seen["type"] == "3:14 DYN102, 4:7 DYN101, 6:8 DYN403"
    assert "tensor" in seen["hover"]
    assert seen["suppress"] == "4:7 DYN101, 6:8 DYN403"
    assert ".item()  # dynlint: ignore[DYN102]\n" in seen["text"]
    assert "y = x.relu().detach()" in seen["text"]
    assert seen["lens"] == "dynlint: blocked by tensor-branch"
    assert seen["fix"] == "4:7 DYN101" and seen["caller"] == ""
    assert (root / "ops.py").read_text("utf-8") == OPS
