"""Writes small models, and fixes them as `--fix` does."""

from __future__ import annotations

import importlib.util
import sys
import textwrap
from pathlib import Path

from dynlint.core.findings import Finding
from dynlint.fix.edits import apply_edits
from dynlint.fix.passes import fix_files
from dynlint.workspace.batch import Batch
from dynlint.workspace.linting import Workspace

HEADER = """\
import copy
import json
import logging
import math
import random
import time
import warnings
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

LOG = logging.getLogger(__name__)
"""


def model(body: str, init: str = "", top: str = "") -> str:
    """A file whose `forward` takes two float tensors, `x` and `y`."""

    def block(text: str) -> str:
        return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * 8).rstrip() + "\n"

    constructor = f"    def __init__(self):\n        super().__init__()\n{block(init)}\n"
    return (
        f"{HEADER}{textwrap.dedent(top)}\n\nclass Model(nn.Module):\n{constructor if init else ''}"
        f"    def forward(self, x: torch.Tensor, y: torch.Tensor):\n{block(body)}"
    )


def _linter(folder: Path, source: str, target: str | None, **more) -> Batch:
    path = folder / "model.py"
    path.write_text(source, encoding="utf-8")
    settings = {"target-torch": target} if target else {}
    return Workspace(settings | more, isolated=True, cache=False, jobs=1).batch([path])


def findings_in(folder: Path, source: str, target: str | None = "2.13") -> list[Finding]:
    outcome = _linter(folder, source, target).run()
    assert not outcome.errors
    return list(outcome.findings)


def fixed(
    folder: Path, source: str, unsafe: bool = True, target: str | None = "2.13", **more
) -> str:
    linter = _linter(folder, source, target, **more)
    outcome = linter.run()
    assert not outcome.errors
    result = fix_files(outcome.findings, linter.relint, files=outcome.files, unsafe=unsafe)
    assert not result.problems
    return next((change.after.decode() for change in result.changes.values()), source)


def load(folder: Path, monkeypatch, name: str, source: str):
    """The `Model` of a source."""
    path = folder / f"{name}.py"
    path.write_text(source)
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, name, module)
    spec.loader.exec_module(module)
    return module.Model


def conditions_met_on_the_way(folder: Path, unsafe: bool) -> dict[str, str]:
    """Fixes a folder in place. For each file that changed, the conditions of all its passes."""
    batch = Workspace({"target-torch": "2.13"}, isolated=True, cache=False, jobs=1).batch([folder])
    printed: dict[str, set[str]] = {}

    def relint(paths, contents):
        found = batch.relint(paths, contents)
        for each in found:
            if unsafe and each.fix and each.fix.grade == "unsafe":
                printed.setdefault(each.location.path, set()).add(each.fix.condition)
        return found

    outcome = batch.run()
    assert not outcome.errors
    result = fix_files(outcome.findings, relint, files=outcome.files, unsafe=unsafe)
    assert not result.problems
    for path, change in result.changes.items():
        Path(path).write_bytes(change.after)
    return {Path(path).name: "; ".join(sorted(printed.get(path, ()))) for path in result.changes}


def accepted(folder: Path, source: str) -> str:
    """The source with its first suggestion taken, which `--fix` must not have applied."""
    fix = next(each.fix for each in findings_in(folder, source) if each.fix)
    assert fix.grade == "suggestion" and fix.condition
    assert fixed(folder, source) == source
    return apply_edits(str(folder / "model.py"), source.encode(), fix.edits).decode()
