"""Small random programs, with cycles, odd keys and unknown values, cause no internal error."""

import os
import random
import re

import pytest

from dynlint.workspace.linting import lint

BATCHES = int(os.environ.get("DYNLINT_GENERATED_BATCHES", "4"))
PROGRAMS_IN_A_BATCH = 40
NAMES = "abcde"
HEAD = """
import argparse, collections, contextlib, copy, dataclasses, enum, functools, itertools, json
import math, operator, os, re, sys, threading, types
import numpy as np
import torch
import absent
from torch import nn

@dataclasses.dataclass
class Record:
    x: object = None
    y: object = 1

class Kind(enum.Enum):
    ONE = 1

class Box:
    def __init__(self, inner=None):
        self.inner = inner
    def __getattr__(self, name):
        return getattr(self.inner, name)
    def __iter__(self):
        return iter(self.inner)
    def __call__(self, *given):
        return self.inner(*given)

class Net(nn.Module):
    def __init__(self, inner=None):
        super().__init__()
        self.inner = inner
    def forward(self, x):
        return self.inner(x)
"""
ATOMS = [
    *["None", "0", "-1", "2.5", "True", "'inner'", "'forward'", "''", "b'x'", "...", "()", "[]"],
    *["{}", "{1, 2}", "Kind.ONE", "Kind", "Net", "Box", "Record", "torch", "nn.ReLU()", "len"],
    *["absent.thing", "absent.make()", "json.load(sys.stdin)", "threading.Lock()", "sys.argv"],
    *["torch.ones(2, 3)", "np.zeros(3)", "nn.Linear(2, 2)", "nn.ModuleDict()", "os.environ"],
    *["nn.Sequential()", "nn.ModuleList()", "types.SimpleNamespace()", "(lambda *a: a)"],
]
EXPRESSIONS = """
[$, $]; ($, $); {$: $}; {**$}; [*$]; {$}; $[$]; $[$:$]; $[..., $]; $($); $(*$, **$); $.inner
$.forward; $.__dict__; $.__class__; $.weight; $.shape; $ + $; $ * $; $ % $; $ | $; $ @ $; $ ** $
-$; not $; $ == $; $ < $; $ in $; $ is $; $ and $; $ or $; $ if $ else $; f'{$}{$!r:>3}'
[i for i in $]; {i: $ for i in $}; (i for i in $ if $); Net($); Box($); Record($, $)
nn.Sequential($, $); nn.ModuleList($); nn.ModuleDict($); nn.Linear($, $); nn.Conv2d($, $, $)
nn.Parameter($); getattr($, $); getattr($, $, $); hasattr($, $); isinstance($, $); type($); len($)
str($); int($); list($); dict($); set($); sorted($); max($, $); sum($); zip($, $); map($, $)
next(iter($)); range($); enumerate($, $); vars($); any($); id($); copy.deepcopy($); copy.copy($)
functools.partial($, $); functools.reduce($, $); dataclasses.replace($, x=$); dataclasses.asdict($)
itertools.chain($, $); operator.attrgetter($)($); re.match($, $); torch.cat($, $); torch.zeros($)
torch.tensor($); torch.compile($); np.array($); $.view($, $); $.size($); $.to($); $.items()
$.get($, $); $.pop($); $.modules(); $.parameters(); $.eval(); $.train($); $.apply($); $.format($)
$.split($); $.index($); $.get_submodule($); torch.utils.checkpoint.checkpoint($, $); super($, $)
torch.cond($, $, $, $); torch.export.export($, $); collections.namedtuple($, $); math.prod($)
"""
STATEMENTS = """
# = $; # = $; # = $; # = $; #, # = $; #, *# = $; # += $; #.inner = #; #.inner = $; #.forward = $
#[$] = $; #[#] = #; del #[$]; del #.inner; setattr(#, $, $); object.__setattr__(#, $, #)
#.__dict__[$] = $; #.__dict__.update($); #.__dict__ = $; #.__class__ = $; #.append(#); #.update($)
#.add_module($, #); #.register_buffer($, $); #.register_forward_hook($); #.compile(); assert $; $
"""
BLOCKS = ["if $:", "for # in $:", "while $:", "with $ as #:", "try:"]


def templates(text):
    return re.split(r"; |\n", text.strip())


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(NAMES) if rng.random() < 0.6 else f"({rng.choice(ATOMS)})"
    return f"({filled(rng, rng.choice(templates(EXPRESSIONS)), depth - 1)})"


def filled(rng, template, depth):
    def hole(found):
        return rng.choice(NAMES) if found[0] == "#" else expression(rng, depth)

    if template.startswith("f'"):
        return template.replace("$", rng.choice(NAMES))
    return re.sub(r"[#$]", hole, template)


def statements(rng, count, indent):
    for _ in range(count):
        if rng.random() < 0.2 and len(indent) < 12:
            block = rng.choice(BLOCKS)
            yield indent + filled(rng, block, 1)
            yield from statements(rng, 2, indent + "    ")
            if block == "try:":
                yield indent + filled(rng, "except $ as #:", 0)
                yield from statements(rng, 1, indent + "    ")
        else:
            yield indent + filled(rng, rng.choice(templates(STATEMENTS)), 2)


def program(seed):
    rng, names = random.Random(seed), ", ".join(NAMES)
    lines = [HEAD, *(f"{name} = {rng.choice(ATOMS)}" for name in NAMES[2:])]
    lines += ["a = Net(Net())", "b = Box(a)", *statements(rng, 10, "")]
    lines += [f"def step({names}):", *statements(rng, 6, "    "), f"    return {names}"]
    lines += [f"torch.compile(step, fullgraph=True)({names})", "torch.compile(a)(b)"]
    return "\n".join(lines) + "\n"


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("batch", range(BATCHES))
def test_no_internal_error(batch, tmp_path):
    seeds = range(batch * PROGRAMS_IN_A_BATCH, (batch + 1) * PROGRAMS_IN_A_BATCH)
    for seed in seeds:
        (tmp_path / f"program_{seed}.py").write_text(program(seed))
    settings = {"target-torch": "2.13", "python": "none"}
    outcome = lint([tmp_path], settings, cache=False, jobs=1, verdicts=True)
    assert not outcome.errors
    assert not [each for each in outcome.findings if each.effect == "unchecked"]
    assert len({each.location.path for each in outcome.models}) == len(seeds)
