"""Look-alikes that are reported, but that a rewrite would get wrong."""

import pytest

from tests.rewrite.fixing import findings_in, fixed, model

INIT = """
self.proj = nn.Linear(4, 4)
self.drop = nn.Dropout(0.5)
self.norm = nn.BatchNorm1d(4)
self.gain = nn.Parameter(torch.ones(4))
self.ratio = 0.1
self.segment = Fraction(3, 2)
self.spec = "[1]"
"""

LOOK_ALIKES = {
    "float divisor": "return x[: int(x.shape[0] / self.ratio)]",
    "inexact float factor": "return x[: int(x.shape[0] * 0.1)]",
    "square root": "return x[: int(x.shape[0] ** 0.5)]",
    "sum inside the rounding": "return x[: int(x.shape[0] / 2 + 0.5)]",
    "comment inside the span": "n = x.size(0)\nreturn x[: int(n  # rows\n    / 2)]",
    "product of data": "return x * int(np.prod(x.detach().numpy()))",
    "setting that changes": "self.segment += 1\nreturn x * math.ceil(self.segment)",
    "setting that is replaced": "self.segment = Fraction(1)\nreturn x * math.ceil(self.segment)",
    "fraction of a size": "return x * math.ceil(self.segment * x.shape[0])",
    "parsed list that grows": "v = json.loads(self.spec)\nv.append(1)\nreturn x * len(v)",
    "parsed list that escapes": "return x, json.loads(self.spec)",
    "parse that may fail": (
        "try:\n    n = json.loads(self.spec)[0]\nexcept ValueError:\n    n = 1\nreturn x * n"
    ),
    "parse under a test of it": "if self.spec:\n    x = x * json.loads(self.spec)[0]\nreturn x",
    "random constant": "return x * np.interp(np.random.rand(), [0, 1], [1, 2])",
    "print that draws": "print(self.drop(x))\nreturn x",
    "print that pops": "todo = [x, y]\nprint(todo.pop())\nreturn todo[-1]",
    "print that uses up": "rows = (r for r in [x, y])\nprint(list(rows))\nreturn list(rows)",
    "check meant for compiling": (
        "on = torch.compiler.is_compiling()\nif on and x.sum() > 0:\n    raise KeyError\nreturn x"
    ),
    "fraction that stays one": "return x * math.ceil(Fraction(3, 4) * x.shape[0])",
    "print that binds": "print(h := x * 2)\nreturn h",
    "print that writes in place": "print(F.relu(x, True))\nreturn x",
    "print to a file": "print(x.shape, file=self.sink)\nreturn x",
    "print meant for compiling": 'if torch.compiler.is_compiling():\n    print("hi")\nreturn x',
    "print that shares its line": "x = x * 2; print(x.shape)\nreturn x",
    "clock that feeds the model": "return x * time.time()",
    "clock that divides": "t = time.time()\nself.rate = 1 / (time.time() - t)\nreturn x",
    "clock that steers": "self.t = time.time()\nreturn x if self.t > 5 else -x",
    "other mask": "if (x > 0).any():\n    x.masked_fill_(y > 0, 0)\nreturn x",
    "inverted mask": "m = y > 0\nif m.any():\n    x.masked_fill_(~m, 0)\nreturn x",
    "write that autograd refuses": "h = x.tanh()\nm = h > 0.9\nif m.any():\n    h[m] = 0\nreturn h",
    "all, not any": "m = y > 0\nif m.all():\n    x[m] = 0\nreturn x",
    "indices, not a mask": "i = y.argmax(0)\nif i.any():\n    x[i] = 0\nreturn x",
    "None for another reason": "m = y if 1 in y else None\nreturn x, m",
    "side that draws": "if x.sum() > 0:\n    x = x + torch.randn_like(x)\nreturn x",
    "side with dropout": "if x.sum() > 0:\n    x = x + self.drop(x)\nreturn x",
    "side with statistics": "if x.sum() > 0:\n    x = x + self.norm(x)\nreturn x",
    "side that writes in place": "if x.sum() > 0:\n    x = F.relu(x, inplace=True)\nreturn x",
    "side that sets state": "if x.sum() > 0:\n    self.last = x\nreturn x",
    "update of an input": "if x.sum() > 0:\n    x *= 2\nreturn x",
    "update of an alias": "h = x * 2\ng = h\nif x.sum() > 0:\n    h *= 2\nreturn g",
    "later write through the result": "h = x if x.sum() > 0 else -x\nh[0] = 1\nreturn x",
    "sides of two shapes": "return x.sum(0) if x.sum() > 0 else x",
    "side that is a total": "return x.sum() if x.sum() > 0 else x",
    "unrelated sides": "return x if x.sum() > 0 else y",
    "sides of two dtypes": "i = x.long()\nreturn i / 2 if x.sum() > 0 else i",
    "side that casts": "return x.double() if x.sum() > 0 else x",
    "side that is None": "return x if x.sum() > 0 else None",
    "integer division": "i = x.long()\nreturn 8 // i if i.min() > 0 else i",
    "side computed earlier": "h = x.log()\nreturn h if x.min() > 0 else x",
    "side that needs finite values": "return x * x if torch.isfinite(x).all() else x",
    "name that may be unbound": "if x.sum() > 0:\n    h = x * 2\nreturn h",
    "numbers that are returned": "return 1 if x.sum() > 0 else 2",
    "test that guards an index": "return -x if x.sum() > 0 and y[9].sum() > 0 else x",
    "equal on any shapes": "return -x if torch.equal(x, y) else x",
    "error that is caught": (
        "try:\n    if x.sum() > 0:\n        raise KeyError\nexcept KeyError:\n    x = -x\nreturn x"
    ),
    "raise as control flow": "if x.sum() > 0:\n    raise StopIteration\nreturn x",
    "raise after cleaning up": "if x.sum() > 0:\n    self.reset()\n    raise ValueError\nreturn x",
    "two masks": "x[x > 0] = y[y > 0]\nreturn x",
    "a value per selected row": "x[x > 0] += y\nreturn x",
    "layer on selected rows": "m = y.sum(1) > 0\nx[m] = self.proj(x[m])\nreturn x",
    "softmax of a selection": "m = y > 0\nx[m] = x[m].softmax(0)\nreturn x",
    "sum along a dimension": "return x[y.sum(1) > 0].sum(1)",
    "item that is returned": "n = x.sum().item()\nreturn x * n, n",
    "item behind a comprehension": "n = x.sum().item()\nx = x * n\nz = [n for n in y]\nreturn n, z",
    "item as a size": "return x.new_zeros(y.argmax().item())",
    "item that repeats a list": "return [x] * y.argmax().item()",
    "flag that is subtracted": "return x * (1 - bool(y.sum() > 0))",
    "item that accumulates": "n = x.sum().item()\nn += 1\nreturn x * n, n",
    "item for a tensor on the CPU": "return torch.arange(4) + x.max().item()",
    "difference that may be negative": "h, w = x.shape\nreturn x * int((h - w) / 2)",
    "named difference": "h, w = x.shape\ngap = h - w\nreturn x * int(gap / 2)",
    "number for an unknown log": "self.meter.log(x.sum().item(), 1)\nreturn x",
    "choices that are returned": "return x, [y[0].argmax().item()]",
    "variable that asks for a gradient": "return torch.autograd.Variable(x, requires_grad=True)",
    "leaf whose gradient is read": "w = torch.ones(4, requires_grad=True)\nreturn x * w, w.grad",
    "resize that keeps data": "return x.clone().resize_(2, 2)",
    "write through a picked row": "row = x[y[0].argmax()]\nrow += 1\nreturn x",
    "a value for each selected element": "x[x > 0] *= self.gain\nreturn x",
    "mask that changes on the way": "m = y > 0\nh = x[m]\nm[0] = False\nreturn (h * y[m]).sum()",
    "class that uses a local": "class Top:\n    def of(self):\n        return x\nreturn Top().of()",
    "root taken in place": ("a = x.square().sum()\na.sqrt_()\nreturn x + a if a > 1 else x"),
    "loss that may be infinite": (
        "extra = (x * y).sum()\nreturn x + extra if torch.isfinite(extra) else x"
    ),
    "angle that may be singular": "c = x.mean()\na = c.acos()\nreturn x + a if c < 0.9 else x",
    "peak behind a test for elements": "return -x if (x > 0).any() and x.max() > 1 else x",
    "message that may block": "return x * json.loads(self.inbox.get())",
    "parse under a setting": "if self.ratio:\n    x = x * json.loads(self.spec)[0]\nreturn x",
    "number read from bytes": "n = (x > 0).byte().max().item()\nreturn y * (n - 2)",
    "number read from doubles": "return y.sum() * x.double().sum().item()",
    "bound from the end": "n = (x[0] > 0).sum()\nreturn y[:, :-n].sum(1)",
    "selections cut unalike": "m = y > 0\nreturn (x[m].view(-1, 1) * y[m].view(-1)).sum()",
    "one selection cut into rows": "m = y > 0\nreturn (x[m].view(-1, 1) * y[m]).sum()",
    "rows of a selection": "return x[y > 0].view(-1, 2).sum(0)",
    "probabilities as labels": "p = y.softmax(1)\nm = p > 0.1\nreturn F.cross_entropy(x[m], p[m])",
    "item kept after its loop": "for w in y[0].tolist():\n    x = x * w\nreturn x, str(w)",
    "root that the test knows nothing of": "g = x.sqrt()\nreturn g if y.sum() > 0 else x",
    "write to overlapping windows": "w = (x * 2).unfold(1, 2, 1).t()\nw[w > 1] *= 2\nreturn w",
    "norm that needs elements": "return x * 2 if x.any() and x.norm(p=math.inf) > 1 else x",
    "tested count that is returned": "n = (y > 0).sum().item()\nreturn (x if n else -x), str(n)",
    "count that is tested twice": (
        "n = (y > 0).sum().item()\nassert n < 99\nif n > 3:\n    x = x[:2]\nreturn x"
    ),
    "count whose type is tested": (
        "n = (y > 0).sum().item()\nreturn x * 2 if isinstance(n, int) and n > 3 else x"
    ),
    "rounded float in a test": "return x * 2 if int(y.sum()) > 0 else x",
    "window that is written": "i = y.argmax().item()\nw = x[i : i + 2]\nw += 1\nreturn x",
    "window of no fixed length": "i = y.argmax().item()\nreturn x[i : i + i]",
    "filter that raises": 'warnings.simplefilter("error")\nreturn x',
    "root in a helper": ("root = lambda t: t.sqrt()\ng = root(x)\nreturn g if y.sum() > 0 else x"),
    "clamp with one number": "return x.clamp(0, y.max().item())",
    "bound that may be a number": (
        "s = y.max().item()\nlow = -s if self.training else 0\nreturn x.clamp(low, s)"
    ),
    "positions that are unpacked": "at = torch.where(y > 0)\nreturn x[at].sum() + at[0].sum()",
    "positions of a mask that changes": (
        "m = y > 0\nat = torch.where(m)\nm[0] = False\nreturn x[at].sum()"
    ),
    "count of positions as a size": "return x[: len(torch.nonzero(y > 0))].T",
    "copy of a layer": "return copy.deepcopy(self.proj)(x)",
    "copy of a parameter": "return copy.deepcopy(self.gain) * x",
    "copy of a list": "return copy.deepcopy([x])",
}

ONLY_UNSAFE = {
    "size that is rebound": "h = x.size(0)\nif self.training:\n    h = -h\nreturn x * int(h / 2)",
    "nested division": "h, w = x.shape\nreturn x * int(h / (w / 3))",
    "fill that may overflow": (
        "h = x * 2\nm = h > 0\nif m.any():\n    h = h.masked_fill(m, -1e4)\nreturn h"
    ),
    "mask that may broadcast": (
        "h = x * 2\nm = y > 0\nif m.any():\n    h = h.masked_fill(m, 0)\nreturn h"
    ),
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_is_reported_but_left_alone(name, tmp_path):
    source = model(LOOK_ALIKES[name], INIT)
    assert findings_in(tmp_path, source)
    assert fixed(tmp_path, source) == source


@pytest.mark.parametrize("name", ONLY_UNSAFE)
def test_needs_unsafe_fixes(name, tmp_path):
    source = model(ONLY_UNSAFE[name])
    assert fixed(tmp_path, source, unsafe=False) == source
    assert fixed(tmp_path, source) != source


def test_the_name_of_a_type_is_no_tensor_to_select_by(tmp_path):
    assert not findings_in(tmp_path, model("return x * 2 if x.type() else x"))


def test_a_helper_is_not_safe_for_what_one_caller_passes(tmp_path):
    source = model("return x[: half(x.shape[0])]", top="def half(n):\n    return int(n / 2)")
    assert fixed(tmp_path, source, unsafe=False) == source
    assert "n // 2" in fixed(tmp_path, source)


def test_a_setting_that_a_subclass_overrides_is_not_hoisted(tmp_path):
    source = model("return x * math.ceil(self.segment)", INIT)
    assert fixed(tmp_path, source) != source
    source += "\n\nclass Longer(Model):\n    def __init__(self):\n        super().__init__()\n"
    source += "        self.segment = Fraction(9, 2)\n"
    assert fixed(tmp_path, source) == source


def test_a_float_that_is_scaled_into_an_index_is_not_taken_for_an_int(tmp_path):
    source = model("return x.relu()[int(y[0].item() * 2) + 1]")
    assert ".reshape(()).long() * 2" not in fixed(tmp_path, source)


def test_a_mask_from_an_input_of_unknown_type_says_that_it_is_a_tensor(tmp_path):
    source = model("return (x.relu() + y)[y != 0].sum()").replace(": torch.Tensor", "")
    [finding] = findings_in(tmp_path, source)
    assert finding.fix.grade == "unsafe" and "`y != 0` is a tensor" in finding.fix.condition


def test_a_mask_that_is_known_by_its_name_says_that_it_holds_bools(tmp_path):
    source = model("return x.relu()[mask].sum()").replace("y: torch.Tensor", "mask")
    [finding] = findings_in(tmp_path, source)
    assert "`mask` holds bools" in finding.fix.condition
