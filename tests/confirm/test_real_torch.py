"""`dynlint confirm` under real torch. DYNLINT_TORCH_PYTHON names another Python to run."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.torch

PYTHON = os.environ.get("DYNLINT_TORCH_PYTHON", sys.executable)
TESTS = """
import pytest, torch
from model import Encoder

def test_fullgraph_is_refused():
    with pytest.raises(Exception):
        torch.compile(Encoder("torch:relu"), backend="eager", fullgraph=True)(torch.ones(2, 4))
"""


@pytest.fixture
def project(tmp_path):
    pytest.importorskip("torch")
    shutil.copytree(Path(__file__).parent / "example", tmp_path, dirs_exist_ok=True)
    (tmp_path / "pyproject.toml").touch()
    return tmp_path


def confirm(project, *command):
    options = ["--fail-on-break", "--output-format", "json", "--output-file", "out.json"]
    done = subprocess.run(
        [sys.executable, "-m", "dynlint", "confirm", *options, "--", *command],
        cwd=project,
        capture_output=True,
        text=True,
    )
    results = json.loads((project / "out.json").read_text())
    return done, [(r["status"], r["rule"], r["filename"], r["row"]) for r in results]


def test_one_break_is_confirmed_one_unreached_and_one_missed(project):
    done, results = confirm(project, PYTHON, "train.py", "finishes:rescale")
    assert results == [
        ("confirmed", "tensor-branch", "model.py", 16),
        ("unreached", "print-call", "model.py", 19),
        ("missed", "tensor-to-scalar", "finishes.py", 5),
    ]
    assert (done.returncode, done.stdout) == (1, "output (2, 4)\n")
    assert "__graph_breaks" not in done.stderr
    assert "TRACE" not in done.stderr


def test_a_fullgraph_error_that_pytest_catches_is_confirmed(project):
    (project / "test_model.py").write_text(TESTS)
    done, results = confirm(project, PYTHON, "-m", "pytest", "-q")
    assert "1 passed" in done.stdout
    assert results == [
        ("confirmed", "tensor-branch", "model.py", 16),
        ("unreached", "print-call", "model.py", 19),
    ]


# The builtins are looked up in a way that dynlint does not follow, so that it misses them.
EXPORTS = """\
import pydoc

import torch
from torch.export import Dim, export


class Branches(torch.nn.Module):
    def forward(self, x):
        return x + 1 if x.sum() > 0 else x


class Pins(torch.nn.Module):
    def forward(self, x):
        return x / pydoc.locate("len")(x)


class Pools(torch.nn.Module):
    def forward(self, x):
        x = torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,))
        return x / pydoc.locate("int")(x.shape[1])


x = torch.ones(3, 5)
export(Pools(), (x,), dynamic_shapes=({1: Dim.AUTO},), strict=False)
try:
    export(Branches(), (x,), strict=False)
except Exception:
    export(Pins(), (x,), dynamic_shapes=({0: Dim("batch")},), strict=False)
"""


def test_non_strict_export_shows_a_caught_error_and_pinned_sizes(project):
    (project / "model.py").write_text(EXPORTS)
    done, results = confirm(project, PYTHON, "model.py")
    assert "Constraints violated" in done.stderr
    assert results == [
        ("confirmed", "tensor-branch", "model.py", 9),
        ("missed", None, "model.py", 14),
        ("pinned", None, "model.py", 20),
    ]


RECOMPILES = """\
import pydoc

import torch


def scaled(x, name):
    return x * 2 if name == "a" else -x


def doubled(x):
    return x * 2


def shifted(x, name):
    return x + 1 if name == "a" else -x


for name in "abcdefghijkl":
    torch.compile(scaled, backend="eager")(torch.ones(2), name)
for size in (4, 5):
    torch.compile(doubled, backend="eager")(torch.ones(size))
for name in pydoc.locate("list")("abcdefghijkl"):
    pydoc.locate("torch.compile")(shifted, backend="eager")(torch.ones(2), name)
"""


def test_recompiles_are_listed_and_a_limit_fails_the_gate(project):
    (project / "model.py").write_text(RECOMPILES)
    done, results = confirm(project, PYTHON, "model.py")
    assert results == [
        ("confirmed", "varying-input", "model.py", 7),
        ("recompiled", None, "model.py", 10),
        ("missed", None, "model.py", 15),
    ]
    [guard] = json.loads((project / "out.json").read_text())[1]["guards"]
    assert "expected 4, actual 5" in guard
    assert done.returncode == 1
    assert "Recompiling function" not in done.stderr
