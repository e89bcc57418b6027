"""`dynlint confirm --fix` under real torch."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.torch

PYTHON = os.environ.get("DYNLINT_TORCH_PYTHON", sys.executable)
# The rewrite of the mask takes a mask of ones to act as none, which here it doesn't.
SCRIPT = """\
import random

import torch
from torch import nn


@torch.compile(backend="eager")
def inner(h):
    return h * 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x, mask, labels=None):
        h = inner(self.proj(x))
        if h.abs().max() > 1:
            h = h.clamp(-1, 1)
        mask = mask if 0 in mask else None
        if mask is not None:
            h = h + mask
        if labels is not None:
            print(labels)
        return {"hidden": h}


model = torch.compile(Net(), backend="eager")
for _ in range(2):
    model(torch.randn(3, 4) * random.random(), torch.ones(3, 4))["hidden"].sum().backward()
print("trained")
"""


def test_the_harmless_rewrite_is_applied_and_the_harmful_one_named(tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "train.py").write_text(SCRIPT)
    options = ["--fix", "--output-format", "json", "-o", "out.json"]
    done = subprocess.run(
        [sys.executable, "-m", "dynlint", "confirm", *options, "--", PYTHON, "train.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "trained\n"), done.stderr
    report = json.loads((tmp_path / "out.json").read_text())
    fates = {each["row"]: (each["status"], each["reason"]) for each in report["rewrites"]}
    assert fates[19] == ("kept", None)
    assert fates[21][0] == "harmful"
    assert fates[21][1].startswith("call 1 (Net): result['hidden'] went from ")
    assert [each["row"] for each in report["breaks_before"]] == [19, 21]
    assert [each["row"] for each in report["breaks_after"]] == [20]
    fixed = (tmp_path / "train.py").read_text()
    assert "torch.where(h.abs().max() > 1" in fixed
    assert "is_compiling" not in fixed
