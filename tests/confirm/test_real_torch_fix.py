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


# The last rewrite takes the sides to have one dtype, which holds in training and not in validation.
VALIDATED = """\
import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x, ids: torch.Tensor):
        h = x.tanh()
        if h.sum() > 99:
            h = h * 2
        if h.sum() < 99:
            h = h + 1
        return ids / 2 if h.sum() > 99 else ids


net = Net()
torch.compile(net, backend="eager")(torch.ones(3), torch.ones(3))
net(torch.ones(3), torch.arange(3))
print("trained")
"""


def test_the_harmless_rewrite_is_applied_and_the_harmful_one_named(tmp_path):
    report, fates = confirm_fix(tmp_path, SCRIPT)
    assert fates[19] == ("kept", None)
    assert fates[21][0] == "harmful"
    assert fates[21][1].startswith("call 1 (Net): result['hidden'] went from ")
    assert [each["row"] for each in report["breaks_before"]] == [19, 21]
    assert [each["row"] for each in report["breaks_after"]] == [20]
    fixed = (tmp_path / "train.py").read_text()
    assert "torch.where(h.abs().max() > 1" in fixed
    assert "is_compiling" not in fixed


def confirm_fix(folder, script):
    pytest.importorskip("torch")
    (folder / "pyproject.toml").touch()
    (folder / "train.py").write_text(script)
    options = ["--fix", "--output-format", "json", "-o", "out.json"]
    done = subprocess.run(
        [sys.executable, "-m", "dynlint", "confirm", *options, "--", PYTHON, "train.py"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "trained\n"), done.stderr
    report = json.loads((folder / "out.json").read_text())
    return report, {each["row"]: (each["status"], each["reason"]) for each in report["rewrites"]}


def test_eager_calls_are_compared_and_a_line_that_never_ran_is_left(tmp_path):
    _, fates = confirm_fix(tmp_path, VALIDATED)
    assert fates[8] == ("untested", "it edits line 9, which never ran")
    assert fates[10] == ("kept", None)
    assert fates[12][0] == "harmful"
    assert fates[12][1].startswith("eager call 1 (Net.forward): result went from ")
    assert (tmp_path / "train.py").read_text().count("torch.where") == 1
