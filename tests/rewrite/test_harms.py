"""Inputs and uses chosen to trip a rewrite. Each model must be left alone, or keep its results."""

import pickle
from collections.abc import Callable
from typing import NamedTuple

import pytest

from tests.rewrite.comparing import BACKEND, Behaviour, behaviour, mismatch
from tests.rewrite.fixing import fixed, load, model

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore")]

X, Y = "torch.linspace(-1, 1, 12).view(3, 4)", "torch.linspace(2, -1, 12).view(3, 4)"
ZEROS = "torch.zeros(3, 4)"


class Trap(NamedTuple):
    body: str
    x: str = X
    y: str = Y
    init: str = ""
    top: str = ""
    end: str = ""
    """Code after the class, which may name another class `Model`."""
    is_unsafe: bool = True
    """False if it breaks a condition that an unsafe rewrite prints."""
    prepare: Callable = lambda torch, net: net
    """What the model's user does with it before the call."""


def hooked(torch, net):
    net.calls = torch.nn.Buffer(torch.zeros(()))
    net.act.register_forward_hook(
        lambda layer, given, result: net.calls.add_(result.numel()) and None
    )
    return net


def with_summed_loss(torch, net):
    net.loss.reduction = "sum"
    return net


def with_ignored_label(torch, net):
    net.loss.ignore_index = 3
    return net


def under_autocast(torch, net):
    net.forward = torch.autocast("cpu")(net.forward)
    return net


def compiled(torch, net):
    torch._dynamo.reset()
    net.compile(backend=BACKEND)
    return net


def pickled(torch, net):
    return pickle.loads(pickle.dumps(net))


NEVER = "if x.max() > 99:\n    "
CONFIG = "from types import SimpleNamespace"
SPEC = "self.spec = '[2]'"
HOISTED = "return x * json.loads(self.spec)[0]"
LABELS = "k = y.view(-1)[:3]\nm = k != 255\n"
SUBCLASS = "\n\nclass Base(Model):\n    pass\n\n\nclass Other(Base):\n{}\n\nModel = Other\n"

TRAPS = {
    # What is proved of the old code, and no longer holds
    "abs, then root": Trap(f"{NEVER}x = x.abs() + 1\n    x = x.log()\nreturn x"),
    "floor, then divide": Trap(
        f"n = y.abs().sum()\n{NEVER}n = n.clamp_min(1)\n    x = x / n\nreturn x", y=ZEROS
    ),
    "clamp, then write": Trap(
        f"n = y.clamp(min=1)\nn.sub_(1)\n{NEVER}x = x / n.sum()\nreturn x", y=ZEROS
    ),
    "number, then divide": Trap(f"k = 0\n{NEVER}k = 2\n    x = x / k\nreturn x"),
    "epsilon in half": Trap(f"{NEVER}x = x / (x.abs() + 1e-12)\nreturn x", f"{ZEROS}.half()"),
    "root of a norm in half": Trap(
        "n = (x.square().sum() + 1e-9).sqrt()\nreturn x - n if n > 9 else x", f"{ZEROS}.half()"
    ),
    "two steps on one name": Trap(f"h = x * 2\n{NEVER}h = h.abs()\n    h = h + 1\nreturn h"),
    "reshaped in place": Trap("h = x * 2\nh.unsqueeze_(0)\nreturn h if y.sum() > 99 else x"),
    "extremes along two axes": Trap(
        "return x.amax(-1, keepdim=True) if y.sum() > 0 else x.amax(0, keepdim=True)"
    ),
    "kept axis beside the whole": Trap(
        "a, b = x.sum(0, keepdim=True), x.sum((0, 1), keepdim=True)\n"
        "return a if y.sum() > 99 else b"
    ),
    # Dtypes
    "lowered in place under autocast": Trap(
        "h = self.proj(x)\nif h.sum() < 99:\n    h -= x\nreturn h",
        init="self.proj = nn.Linear(4, 4)",
        prepare=under_autocast,
    ),
    "added in place to half": Trap(
        "h = x * 2\nif y.sum() > 0:\n    h -= x * y.sum()\nreturn h", f"{X}.half()"
    ),
    "weight of a half loss": Trap(
        "w = 1.0\nif y.sum() > 0:\n    w = 0.5\nreturn x.sum() * w", f"{X}.half()"
    ),
    "fill out of half's range": Trap(
        f"{NEVER}x = x.masked_fill(x > 99, -1e9)\nreturn x", f"{X}.half()"
    ),
    "write out of half's range": Trap(
        "h = x * 2\nm = h > 99\nif m.any():\n    h[m] = 1e9\nreturn h", f"{X}.half()"
    ),
    "named bound out of range": Trap(
        f"{NEVER}x = x.clamp(max=LIMIT)\nreturn x", f"{X}.half()", top="LIMIT = 1e6"
    ),
    "byte labels for a layer": Trap(
        f"{LABELS}return self.loss(x[m], k[m])",
        y="torch.tensor([1, 255, 2], dtype=torch.uint8)",
        init="self.loss = nn.CrossEntropyLoss()",
    ),
    "byte labels for nll_loss": Trap(
        f"{LABELS}return F.nll_loss(x[m], k[m])", y="torch.tensor([1, 255, 2], dtype=torch.uint8)"
    ),
    "peak of selected ints": Trap("return x[x > 0].max()", "torch.arange(-3, 9)"),
    "complex selection": Trap(
        "z = torch.fft.fft(x)\nreturn z[z.abs() > 0.5].mean(), z[z.abs() > 0.5].std()"
    ),
    "selected bools": Trap("return x[x == y].sum()", f"{X} > 0", f"{Y} > 0"),
    # None, and things that are no tensors
    "setting that is None": Trap(
        "if x.max() != self.config.stop:\n    x = x * 2\nreturn x",
        init="self.config = eval('SimpleNamespace(stop=None)')",
        top=CONFIG,
    ),
    "argument that is None": Trap("return x * 2 if x.sum() == y else x", y="None"),
    "setting that only some models have": Trap(
        f"{NEVER}x = x * self.gain\nreturn x", init="if eval('False'):\n    self.gain = 2.0"
    ),
    "setting that a table lacks": Trap(
        f"{NEVER}x = x * self.gains['high']\nreturn x", init="self.gains = eval('{}')"
    ),
    "optional tensor": Trap(
        "h = Variable(y)\nreturn x if y is None else x + h",
        y="None",
        top="from torch.autograd import Variable",
    ),
    "array under a flag": Trap(
        "n = int(np.prod(y.shape))\nif not self.training:\n    y = y.float()\nreturn x / n",
        y="__import__('numpy').ones(3)",
    ),
    "shape of a configuration": Trap(
        "return x * int(self.config.shape[0] / 2)",
        is_unsafe=False,
        init="self.config = eval('SimpleNamespace(shape=[-3])')",
        top=CONFIG,
    ),
    "ratio of literals": Trap("return x * int(1 / 49 * x.shape[0])", "torch.ones(49)"),
    "root as a list": Trap("return x * np.sqrt(x.size(1)).tolist() * np.sqrt(x.numel()).item()"),
    # Layers that are changed, hooked or replaced
    "hooked activation": Trap(
        f"{NEVER}x = self.act(x)\nreturn x", init="self.act = nn.Tanh()", prepare=hooked
    ),
    "hooked activation of a selection": Trap(
        "return self.act(x[x > 0]).sum()", init="self.act = nn.Tanh()", prepare=hooked
    ),
    "loss that its user sums": Trap(
        "m = y > 0\nreturn self.loss(x[m], y[m])",
        init="self.loss = nn.L1Loss()",
        prepare=with_summed_loss,
    ),
    "label that its user ignores": Trap(
        f"{LABELS}return self.loss(x[m], k[m])",
        y="torch.tensor([1, 255, 3])",
        init="self.loss = nn.CrossEntropyLoss()",
        prepare=with_ignored_label,
    ),
    "loss that is not reduced": Trap(
        f"{LABELS}return self.loss(x[m], k[m])",
        y="torch.tensor([1, 255, 3])",
        init="self.loss = nn.CrossEntropyLoss()\nself.loss.reduction = 'none'",
    ),
    "loss of a subclass": Trap(
        f"{LABELS}return self.loss(x[m], k[m])",
        y="torch.tensor([1, 255, 3])",
        init="self.loss = nn.CrossEntropyLoss()",
        end=SUBCLASS.format(
            "    def __init__(self):\n        super().__init__()\n"
            "        self.loss = nn.MultiMarginLoss()\n"
        ),
    ),
    "method of a subclass": Trap(
        f"{NEVER}x = self.scale(x)\nreturn x\n",
        end="\n    def scale(self, t):\n        return t * 2\n"
        + SUBCLASS.format("    def scale(self, t):\n        return t * torch.rand(())\n"),
    ),
    # What is moved to the constructor
    "subclass that starts afresh": Trap(
        HOISTED,
        init=SPEC,
        end=SUBCLASS.format(
            "    spec = '[3]'\n\n    def __init__(self):\n        nn.Module.__init__(self)\n"
        ),
    ),
    "method that is borrowed": Trap(
        HOISTED,
        init=SPEC,
        end="\n\nclass Other(nn.Module):\n    spec = '[3]'\n    forward = Model.forward\n\n\n"
        "Model = Other\n",
    ),
    "setting that is set by name": Trap(
        HOISTED, init=f"{SPEC}\nfor name in ['spec']:\n    setattr(self, name, '[3]')"
    ),
    "state that is chosen": Trap(
        HOISTED,
        init=SPEC,
        end="\n    def __getstate__(self):\n"
        "        return {k: v for k, v in self.__dict__.items() if 'cached' not in k}\n",
        prepare=pickled,
    ),
    "digest that is pickled": Trap(
        "h = hashlib.md5(self.spec.encode())\nreturn x * h.digest()[0]",
        init=SPEC,
        top="import hashlib",
        prepare=pickled,
    ),
    "match in a pair": Trap(
        "m = re.search('2', json.dumps(self.spec)) or None\nreturn x * 2 if m else x",
        init=SPEC,
        top="import re",
        prepare=pickled,
    ),
    "version that is absent": Trap(
        "if y is None:\n    x = x * len(metadata.version('absent'))\nreturn x",
        top="from importlib import metadata",
    ),
    # Order, state and compiling
    "draw before a flag": Trap(
        "if torch.rand(()) < 0.5 and not self.training:\n    x = x * 2\nreturn x"
    ),
    "counter that is read, then raised": Trap(
        "n = self.steps.item()\nself.steps.add_(1)\nreturn x.tanh() * (n + 2)",
        init="self.register_buffer('steps', torch.tensor(1))",
        prepare=compiled,
    ),
    "counter raised through its data": Trap(
        "n = (self.steps + 1).item()\nself.steps.data.add_(1)\nreturn x.tanh() / n",
        init="self.register_buffer('steps', torch.tensor(1.0))",
        prepare=compiled,
    ),
    "counter that is tested, then raised": Trap(
        "if self.steps.sum() > 1:\n    x = x.tanh()\nself.steps.add_(1)\nreturn x",
        init="self.register_buffer('steps', torch.tensor(1))",
        prepare=compiled,
    ),
    "input scaled by its own peak": Trap(
        "x.div_(x.abs().max().item() * 2)\nreturn x.tanh()", prepare=compiled
    ),
    "input overwritten under a mask": Trap(
        "x[y > 0] = x[y > 0].exp()\nreturn x * 2", prepare=compiled
    ),
    "input written under a mask, then changed": Trap(
        "h = y * 2\nh[y > 0] = x[y > 0].exp()\nx += 1\nreturn h", prepare=compiled
    ),
    "input's copy written under a mask, then the input changed": Trap(
        "h = x * 2\nh[y > 0] = h[y > 0].exp()\nx += 1\nreturn h", prepare=compiled
    ),
    "input bounded by its own peak": Trap("return x.clamp(max=x.max().item())", prepare=compiled),
    "window past the end": Trap("n = y.argmax().item()\nreturn x[:, n : n + 9]"),
    "window of a tensor past the end": Trap("n = y.argmax()\nreturn x[:, n : n + 9]"),
    "mask of rows on a square": Trap(
        "return x[y > 0].sum(), x[y > 0].mean()",
        "torch.arange(9.0).view(3, 3)",
        "torch.tensor([1.0, -1, -1])",
    ),
    "selection that is written later": Trap(
        "h = x * 2\nloss = (h[h > 0] - 1).abs().sum()\nh += 1\nreturn loss, h"
    ),
    "nothing selected": Trap(
        "m = y > 99\nreturn F.mse_loss(x[m], y[m]), F.binary_cross_entropy(x[m], y[m], "
        "reduction='sum')"
    ),
    "infinities left out": Trap(
        "m = y.isfinite()\nreturn (x[m] - y[m]).abs().mean() + F.huber_loss(x[m], y[m])",
        y=f"{Y}.log()",
    ),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_changes_no_result(name, tmp_path, monkeypatch, torch):
    trap = TRAPS[name]
    source = model(trap.body, trap.init, trap.top).replace("y: torch.Tensor", "y") + trap.end
    given = [eval(each, {"torch": torch}) for each in (trap.x, trap.y)]
    results = []
    for number, text in enumerate([source, fixed(tmp_path, source, trap.is_unsafe)]):
        model_class = load(tmp_path, monkeypatch, f"side{number}", text)
        results.append(behaviour(torch, lambda: trap.prepare(torch, model_class()), given))  # noqa: B023
    assert [type(each) for each in results] == [Behaviour] * 2, text
    assert not mismatch(torch, *results, tolerance=1e-5), text
