"""What non-strict export refuses is an error, its look-alikes are quiet, and real torch agrees."""

import pytest

import dynlint
from tests.sizes.samples import pin_program
from tests.sizes.test_pins import serves_other_sizes

REFUSED = {
    "data-dependent-number": (
        "x / len(x[x > 0.5])",
        "x / float(x[x > 0.5].size(0))",
        "x * int(x.max().item())",
        "x * bool(x.max().item())",
        "x * math.sqrt(x.max().item())",
        "x * np.sqrt(x.max().item())",
        "x * min(x.mean().item(), 0)",
        "x * sum(row.nonzero()[:, 0].tolist())",
        "F.l1_loss(x[x > 0.5], (x * 2)[x > 0.5])",
        "mask = x > 0.5\nF.mse_loss(x.masked_select(mask), (x * 2).masked_select(mask))",
    ),
    "unexportable-call": (
        "x * x.data.max()",
        "x if self.linear.weight.fast is None else -x",
    ),
    "tensor-to-numpy": (
        "x * np.exp(x.mean())",
        "x * np.mean([x.mean(), x.sum()])",
        "x * np.finfo(torch.tensor(0.0).numpy().dtype).eps",
    ),
    "unregistered-type": ("x, x.device", "x, x.dtype", "(each for each in (x, -x))"),
    "symbolic-size": (
        'self.heads[f"of{w}"](x)',
        'self.heads["of{}".format(w)](x)',
        "x * (w - 1).bit_length()",
    ),
    "pinned-size": ("first, *others = x\nfirst",),
    "float-shape-math": ("x * torch.as_tensor(np.array([w]).astype(np.float32))",),
}
TAKEN = (
    "kept = x[x > 0.5]\nkept.sum() / max(kept.shape[0], 1)",
    "x * len(x[x > 0.5].view(1, -1))",
    "x * math.ceil(x.max().item()) * max(1, (x > 0.5).sum().item())",
    "mask = x > 0.5\nF.l1_loss(x[mask], (x * 2)[mask])",
    "x.type(x.data.type())",
    'x if getattr(self.linear.weight, "fast", None) is None else -x',
    "x.view(-1, np.prod(x.shape[1:])) * np.maximum(w, 3)",
    "x if x.numel() > 0 else -x",
    "pad = max(math.ceil(w / 1) - 1 + 3 - w, 0)\nF.pad(x, (0, pad)) if pad > 0 else x",
)
SAMPLES = [(rule, sample) for rule, samples in REFUSED.items() for sample in samples]


def errors(sample, folder):
    (folder / "pyproject.toml").touch()
    (folder / "model.py").write_text(pin_program(sample, "export"))
    found = dynlint.check(folder, target_torch="2.13", isolated=True, roots="explicit")
    return [each.name for each in found if each.severity == "error"]


@pytest.mark.parametrize(("rule", "sample"), SAMPLES)
def test_it_is_an_error_of_its_rule(rule, sample, tmp_path):
    assert errors(sample, tmp_path) == [rule]


@pytest.mark.parametrize("sample", TAKEN)
def test_a_look_alike_is_quiet(sample, tmp_path):
    assert errors(sample, tmp_path) == []


@pytest.mark.torch
@pytest.mark.parametrize("sample", [sample for _, sample in SAMPLES] + list(TAKEN))
def test_real_export_agrees(sample):
    pytest.importorskip("torch", minversion="2.13")
    assert serves_other_sizes(sample, "export") == (sample in TAKEN)


def test_an_error_names_only_the_roots_that_meet_it(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "model.py").write_text(
        "from torch import nn\n"
        "class Mean(nn.Module):\n"
        "    def forward(self, x):\n"
        "        return x.sum(0) / len(x)\n"
        "class Net(nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.mean = Mean()\n"
        "    def forward(self, x):\n"
        "        return self.mean(x) if self.training else x\n"
    )
    [found] = dynlint.check(tmp_path, target_torch="2.13", mode="export", dynamic_axes=["0"])
    assert (found.severity, found.roots) == ("error", ("Mean.forward",))


def test_a_site_in_another_file_makes_a_doubted_rewrite_apply(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "model.py").write_text(
        "import numpy as np\n"
        "import torch\n"
        "class Mask(torch.nn.Module):\n"
        "    def forward(self, x, width):\n"
        "        return torch.zeros(int(np.ceil(width / 7)) * 7) + x.sum()\n"
        "class Net(torch.nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.mask = Mask()\n"
        "    def forward(self, x):\n"
        "        return self.mask(x, x.size(1))\n"
    )
    (tmp_path / "ship.py").write_text(
        "import torch\n"
        "from model import Net\n"
        "shapes = {'x': {1: torch.export.Dim('width')}}\n"
        "torch.export.export(Net(), (torch.rand(2, 9),), dynamic_shapes=shapes)\n"
    )
    [found] = dynlint.check(tmp_path, target_torch="2.13")
    assert (found.severity, found.fix.grade) == ("error", "unsafe")
