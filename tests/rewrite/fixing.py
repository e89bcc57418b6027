"""Writes small models, and fixes them as `--fix` does."""

from __future__ import annotations

import textwrap
from pathlib import Path

from dynlint.core.findings import Finding
from dynlint.fix.passes import fix_files
from dynlint.workspace.batch import Batch
from dynlint.workspace.linting import Workspace

HEADER = """\
import copy
import json
import logging
import math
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


def _linter(folder: Path, source: str, target: str | None) -> Batch:
    path = folder / "model.py"
    path.write_text(source, encoding="utf-8")
    settings = {"target-torch": target} if target else {}
    return Workspace(settings, isolated=True, cache=False, jobs=1).batch([path])


def findings_in(folder: Path, source: str, target: str | None = "2.13") -> list[Finding]:
    outcome = _linter(folder, source, target).run()
    assert not outcome.errors
    return list(outcome.findings)


def fixed(folder: Path, source: str, unsafe: bool = True, target: str | None = "2.13") -> str:
    linter = _linter(folder, source, target)
    outcome = linter.run()
    assert not outcome.errors
    result = fix_files(outcome.findings, linter.relint, files=outcome.files, unsafe=unsafe)
    assert not result.problems
    return next((change.after.decode() for change in result.changes.values()), source)
