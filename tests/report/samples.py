"""Findings over small sources, which stand in for files so that nothing is written."""

import json

from dynlint.core.findings import Finding, Note, Step
from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Location, Position
from dynlint.core.rule_info import RuleInfo
from dynlint.core.targets import RELEASES, Target
from dynlint.report.model import Report

ROOT = "/project"
OPS = f"{ROOT}/models/ops.py"
NOTEBOOK = f"{ROOT}/demo.ipynb"
SOURCE = """\
import torch


def drop_padding(scores, h, w):
    mask = scores > 0
    if mask.any():
        scores = scores.masked_fill(mask, 0.0)
    return scores.view(int(h * w / 4), 4)
"""
NOTEBOOK_DATA = json.dumps(
    {"cells": [{"cell_type": "code", "source": text} for text in ("import torch", "x\nprint(x)")]}
).encode()


def at(row, column, end_row, end_column, path=OPS, cell=0):
    return Location(path, cell, Position(row, column), Position(end_row, end_column))


def finding(location, **fields):
    plain = Finding("DYN101", "tensor-branch", "break", "error", "it splits the graph", location)
    return plain._replace(**fields)


BRANCH = finding(
    at(6, 8, 6, 18),
    message="this condition reads a tensor's value, which splits the graph",
    releases=RELEASES[4:],
    suggestion="the body does nothing when the mask is empty, so drop the test",
    fix=Fix(
        "unsafe",
        "drop the test",
        (Edit(at(6, 5, 7, 9), ""),),
        "`scores` is now copied even when the mask is empty",
    ),
    evidence=(Note("`mask` is a tensor: it comes from `scores > 0`", at(5, 12, 5, 22)),),
    trace=(
        Step("Decoder.forward", at(88, 16, 88, 30, f"{ROOT}/models/decoder.py")),
        Step("drop_padding", at(6, 8, 6, 18)),
    ),
    roots=("Decoder.forward", "Encoder.forward"),
    scope="drop_padding",
    expression="mask.any()",
)
SHAPE = Finding(
    "DYN501",
    "float-shape-math",
    "dynamic-shape",
    "warning",
    "this size goes through a float",
    at(8, 24, 8, 38),
    releases=RELEASES[4:12],
    fix=Fix("safe", "use integer arithmetic", (Edit(at(8, 24, 8, 38), "h * w // 4"),)),
)
IN_NOTEBOOK = finding(
    at(2, 1, 2, 9, NOTEBOOK, 2),
    code="DYN201",
    name="print-call",
    fix=Fix("unsafe", "drop it", (Edit(at(2, 1, 2, 9, NOTEBOOK, 2), "pass"),)),
)
RULES = (
    RuleInfo("DYN101", "tensor-branch", "A branch on a tensor", "It splits.\n\nAvoid.", "a", "b"),
)


def report(*findings, source=SOURCE, **fields):
    overrides = {OPS: source.encode(), NOTEBOOK: NOTEBOOK_DATA}
    target = Target(RELEASES[4:], "pyproject.toml")
    plain = Report(findings, RULES, ROOT, target=target, files=2, overrides=overrides)
    return plain._replace(**fields)
