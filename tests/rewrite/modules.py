"""Seeded modules that put awkward code around the trigger of each rewrite."""

from __future__ import annotations

import random
import re
import textwrap

from tests.rewrite.fixing import model

TOP = """
import re

from torch.autograd import Variable


def ratio(part, whole):
    return (part / whole).clamp(-10, 10)


def length(vector):
    return vector.square().sum().sqrt()


def root(t):
    return t.sqrt() * 2


def twice(t):
    return t * 2


def bump(t):
    return t.add_(1)


def is_bad(t):
    return torch.isnan(t).any() | torch.isinf(t).any()
"""
INIT = """
self.gain = nn.Parameter(torch.linspace(0.5, 2, 4))
self.token = nn.Parameter(torch.ones(1, 1, 4))
self.register_buffer("total", torch.ones(()))
self.act = nn.ReLU(inplace=True)
self.k = 3
self.spec = "[2]"
self.limit = eval("None")
self.loss = nn.L1Loss()
"""

# A slot is a word in angle brackets. Each use of one is filled apart.
SLOTS = {
    "made": [
        *("x", "x", "x * 2", "x * 2", "x + y", "x.tanh()", "x.exp()", "x.clone()", "x.t().t()"),
        *('torch.einsum("ij->ij", x)', "x[:, :]", "x.contiguous()", "x.float()", "twice(x)"),
        *("x.detach()", "x.expand_as(y)", "x.relu()", "x * y", "x ** 2", "x.t().contiguous().t()"),
    ],
    "step": [
        *("h * 2", "h - 1", "-h", "h.clamp(max=1)", "h.sqrt()", "h.log()", "1 / h", "h * h"),
        *("h / h.sum()", "h / h.norm()", "h.acos()", "h.exp()", "h ** 0.5", "h.abs() ** self.k"),
        *("torch.zeros_like(h)", "h + s", "h * s", "h / s", "h - h.max()", "h.softmax(-1)"),
        *(
            "root(h)",
            "h * root(h)",
            "twice(h)",
            "bump(h)",
            "h * (1 / h.shape[0])",
            "h.nan_to_num()",
        ),
        *("h * self.gain", "h + self.total", "self.act(h)", "h // 2", "ratio(h, s)", "h.std() + h"),
        *("h.clamp(-1e9, 1e9)", "(h.square() + 1e-8).sqrt()", "h.clamp(min=1e-6)", "h.abs() + 1"),
    ],
    "scalar": [
        *("x.sum()", "y.sum()", "x.mean()", "length(x)", "(x * y).sum()", "x.norm()", "y.norm()"),
        *("x.log().sum()", "ratio(x, x.sum()).sum()", "x.mean().acos()", "(y > 0).sum()"),
        *("(x - y).square().mean()", "(x.square().sum() + 1e-6).sqrt()", "y.detach().sum()"),
    ],
    "test": [
        *("h.sum() > 0", "s > 0", "s < 5", "s != 0", "h.min() > 0", "h.abs().max() > 1"),
        *("torch.isfinite(s)", "not torch.isfinite(s)", "torch.isnan(h).any()", "s == s"),
        *("not is_bad(h)", "is_bad(s)", "(y > 0).any()", "(h > 0).all()", "s.item() > 0"),
        *("(h > 0).any() and h.max() > 1", "h.min() < 0 or h.max() > 1", "0 in h"),
        *("math.isnan(s.item())", "not math.isfinite(s)", "m.any()", "m.sum() == 0"),
        *("(y > 0).any() and y[0].sum() > 0", "h.type() != y.type()", "self.training and s > 0"),
        *("s == self.limit", "s != self.limit", "y is not None and y.sum() > 0"),
    ],
    "mask": ["<cells>", "<cells>", "<cells>", "y.sum(1) > 0", "h.sum(-1) > 0"],
    "loss": ["F.mse_loss", "F.l1_loss", "F.binary_cross_entropy_with_logits", "self.loss"],
    "axis": ["0", "1", "-1"],
    "constant": [
        "json.loads(self.spec)[0]",
        'float(Decimal("1.5"))',
        "math.ceil(Fraction(self.k, 2))",
        '(2 if re.match("x", json.dumps(self.spec)) else 3)',
    ],
    "cells": ["h > 0", "y > 0", "h < 1", "h.isfinite()", "x != 0"],
    "part": ["h[m]", "h[m]", "y[m]", "h[m].log()", "h[m] * y[m]", "1 / y[m]", "h[m].abs()"],
    "picked": [
        *("<part>", "<part>", "<part> * 2", "<part> + self.k", "<part> - <part>", "<part> * s"),
        *("<part>.sqrt()", "<part> * self.gain", "<part> + self.token", "<part> / s", "0.5"),
        *("<part>.clamp(min=0)", "<part>.softmax(-1)", "<part> - <part>.mean()"),
    ],
    "reduce": ["sum()", "sum()", "mean()", "mean()", "max()", "sum(0)", "mean(dim=0)", "std()"],
    "after": [
        *("pass", "pass", "pass", "pass", "h += 1", "x += 1", "h[:1] = 0", "g = h.t()\ng.mul_(2)"),
        *(
            "h = self.act(h)",
            "h = bump(h)",
            "h = h.t()",
            "h = h.view(-1)",
            "h = F.relu(h, inplace=True)",
        ),
    ],
    "update": ["+=", "*=", "/=", "-="],
    "size": ["x.shape[0]", "x.size(1)", "x.numel()", "(x.shape[0] - 4)", "3", "self.k"],
    "sizes": ["x.shape", "x.shape[:2]", "x.size()[1:]", "[x.shape[0], 2]", "x.shape[2:]"],
    "read": ["s.item()", "float(s)", "(y > 0).sum().item()", "self.total.item()", "int(s)"],
    "use": [
        "h.clamp(-n, n)",
        "h * n",
        "h / (n + 1)",
        "h + max(n, 1)",
        "(h > n) * h",
        "h.clamp(max=n)",
        "h * n ** 2",
    ],
}
# Each takes the place of the model.
SUBCLASSES = [
    f"\n\nclass Other(Model):\n    def __init__(self):\n{steps}\n\nModel = Other\n"
    for steps in (
        '        super().__init__()\n        self.k, self.spec = 5, "[3]"\n',
        "        super().__init__()\n        self.loss, self.act = nn.MSELoss(), nn.Dropout()\n",
        f"        nn.Module.__init__(self){textwrap.indent(INIT, ' ' * 8)}",
    )
]
PRELUDE = "h = <made>\ns = <scalar>\nm = <mask>\n"
TEMPLATES = [
    "if <test>:\n    h = <step>\n<after>\nreturn h",
    "if <test>:\n    h = <step>\nelse:\n    h = <step>\n<after>\nreturn h",
    "g = <step>\nreturn g if <test> else <step>",
    "if <test>:\n    return <step>\ng = <step>\nreturn g + h",
    "if <test>:\n    h <update> s\nreturn h, x",
    "if <test>:\n    s = torch.zeros_like(s)\nreturn s",
    "t = <scalar>\nif <test>:\n    t = t + s\nreturn t",
    'if <test>:\n    raise ValueError("bad")\nreturn h',
    "m = <cells>\nif m.any():\n    h = h.masked_fill(m, 0)\n<after>\nreturn h",
    "m = <cells>\nif m.any():\n    h = torch.where(m, <step>, h)\nreturn h",
    "g = <step>\nif m.any():\n    h[m] = <picked>\nreturn h, g",
    "h[m] = <picked>\n<after>\nreturn h",
    "g = <step>\nh[m] <update> <picked>\nreturn h, g",
    "return (<picked>).<reduce>",
    "p = <picked>\n<after>\nq = p * <part>\nreturn q.<reduce> + p.sum() / (len(p) + 1)",
    "if m.sum() == 0:\n    return h.sum() * 0\nreturn F.mse_loss(h[m], y[m])",
    "return (<picked>.view(-1, 2) * <part>.view(-1, 2)).<reduce>",
    "c = y.argmax(1)\nk = c > 1\nreturn F.cross_entropy(h[k], c[k])",
    "n = <read>\nself.total.add_(1)\n<after>\nreturn <use>",
    "n = (y > 0).sum() % 4\nreturn h[:, :n].sum(1) + h[:, n:].mean(dim=1)",
    "g = h[:, (y > 0).sum() % 4]\n<after>\nreturn g, h",
    "h = copy.deepcopy((<made>).detach()[:, ::2])\nreturn h, copy.deepcopy((<made>).detach())",
    "n = <read>\n<after>\nif n > 1:\n    h = <use>\nreturn h",
    'n = <read>\nself.total.add_(1)\nif n > 2:\n    raise ValueError(f"bad: {n}")\nreturn <use>',
    "n = ((y > 0).sum() % 3).item()\ng = h[:, n : n + 2]\n<after>\nreturn g, h",
    "if m.any():\n    s = (<picked>).<reduce>\nreturn s",
    "return h.sum() * 0 if <test> else (<picked>).<reduce>",
    "c = y.argmax(1)\nk = c > 2\nreturn F.cross_entropy(h[k], c[k]) if k.any() else s",
    "p = h[m] * y[m]\nreturn p.var() + (h > 1)[m].float().mean()",
    "if <test>:\n    LOG.debug(h)\n    h = <step>\n<after>\nreturn h",
    "p = <picked>\nif len(p) == 0:\n    return h.sum() * 0\nreturn p.<reduce>",
    "m = torch.where(m)\nreturn (<picked>).<reduce> / (len((y > 0).nonzero()) + 1)",
    "h = Variable(<made>)\n<after>\nreturn h",
    "if <test>:\n    h = <step>\n    h = <step>\nreturn h",
    "return h.mean(<axis>, keepdim=True) if <test> else h.sum(<axis>, keepdim=True)",
    "w = 0.5 if <test> else 1.0\nreturn (<scalar>) * w, h * w",
    'assert not (<test>), "bad"\nreturn h',
    "return <loss>(h[m], y[m])",
    "return h * <constant>",
    "found = re.match('.2', json.dumps(self.spec))\nreturn h * <constant> if found else h",
    "return h * int(<size> * <size> / <size>) + math.ceil(<size> / 3)",
    "return h * int(torch.tensor(<sizes>).prod()) + torch.tensor(<size>).item()",
    "return h * float(np.prod(<sizes>))",
]


def filled(text: str, rng: random.Random) -> str:
    return re.sub(r"<(\w+)>", lambda slot: filled(rng.choice(SLOTS[slot[1]]), rng), text)


def generated(seed: int) -> str:
    """A file whose `Model` takes two float tensors of four columns."""
    template = TEMPLATES[seed % len(TEMPLATES)]
    is_bare = "<size" in template  # So that TorchScript takes it.
    body = filled(("h = x\n" if is_bare else PRELUDE) + template, random.Random(seed))
    source = model(body, INIT, TOP) + "".join(SUBCLASSES[seed % 11 :][:1])
    return source.replace(": torch.Tensor", "") if seed % 7 == 0 and not is_bare else source
