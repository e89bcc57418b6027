"""Rewrites that are shown and never applied. Their diffs must still be working code."""

import pytest

from tests.rewrite.comparing import BACKEND
from tests.rewrite.fixing import accepted, findings_in, load, model

INIT = """
self.layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(3))
self.proj = nn.Linear(4, 4)
self.loss = nn.L1Loss()
self.gru = nn.GRU(4, 4)
self.p = 0.3
self.register_buffer("upper", torch.ones(3, 4, dtype=torch.bool).triu(1))
"""
# Each has its body, part of its diff, and whether it keeps the numbers.
SUGGESTIONS = {
    "layer drop": (
        """
        for layer in self.layers:
            ticket = random.uniform(0, 1)
            if self.training and ticket < self.p:
                continue
            x = x + layer(x)
        return x
        """,
        "x = torch.where(~drawn, x + layer(x), x)",
        False,
    ),
    "random apply": (
        "if random.random() > self.p:\n    return x\nreturn self.layers[0](x)",
        "torch.where(torch.rand(()) > self.p, x, self.layers[0](x))",
        False,
    ),
    "numpy draw": ("return x * np.random.uniform(1, 2)", "torch.empty(()).uniform_(1, 2)", False),
    "numpy order": (
        "return x[torch.from_numpy(np.random.permutation(3))]",
        "rand(3).argsort()",
        False,
    ),
    "layer in forward": ("return nn.Linear(4, 2)(x)", "_cached_linear = (nn.Linear(4, 2),)", False),
    "early exit": (
        """
        for layer in self.layers:
            x = layer(x)
            if x.max() > 1:
                break
        return x
        """,
        "running = running & ~(x.max() > 1)",
        True,
    ),
    "experts by mask": (
        """
        out, choice = torch.zeros_like(x), y[:, :3].argmax(1)
        for number, expert in enumerate(self.layers):
            mask = choice == number
            out[mask] = expert(x[mask])
        return out
        """,
        "new_out = expert(x.flatten(0, last_axis)[rows])",
        True,
    ),
    "function of selected rows": (
        """
        low, high, inside = torch.zeros_like(x), torch.zeros_like(x), x > -1
        wide = torch.stack([x, y], -1)
        picked = wide[inside, :]
        low[inside], high[inside] = (picked * (x[inside][:, None] + 1).log()).unbind(1)
        return low + high
        """,
        "low[...] = torch.where(inside, new_low.unflatten(0, inside.shape), low)",
        True,
    ),
    "mask of unknown rank": ("return x[y.sum(1) > 0].exp().sum()", "(None,) * (x.dim()", True),
    "scalar index": ("return x[:, y[0].argmax()] * 2", "argmax().reshape(1)].squeeze(1)", True),
    "pick from a list": ("return [x.relu(), x.tanh()][y[0, :2].argmax()]", "torch.stack([", True),
    "shape as a tensor": ("return x / torch._shape_as_tensor(y).prod()", "tensor(y.shape, ", True),
    "loss layer": ("m = y > -1\nreturn self.loss(x[m], y[m])", "F.l1_loss(", True),
    "window that may be cut short": (
        "start = y[0, :2].argmax()\nreturn x[:, start : start + 2]",
        "x[:, start + torch.arange(2, device=x.device)]",
        True,
    ),
    "experts by index": (
        """
        weights, condition = y[:, :3].softmax(1).topk(2, dim=1)
        out, sent = torch.zeros_like(x), F.one_hot(condition, 3).permute(2, 1, 0)
        for number, expert in enumerate(self.layers):
            slot, token = torch.where(sent[number])
            terms = expert(x[None, token].reshape(-1, 4)) * weights[token, slot, None]
            out.index_add_(0, token, terms)
        return out
        """,
        "out.add_(terms)",
        True,
    ),
    "layer or nothing": (
        "h = x * 2\nif y.sum() > 0:\n    h = self.proj(h)\nreturn h",
        "torch.cond(",
        True,
    ),
    "fixed mask": ("return x[self.upper]", "self.upper.nonzero(as_tuple=True)", True),
    "stored metric": ("self.peak = y.max().item()\nreturn x * 2", "y.max().detach() if", True),
    "recurrent layer": ("return self.gru(x)[0]", "config.allow_rnn = True", True),
}
UNBACKED = """
x = x * 2
rows = []
for row in y:
    kept = row[row > 0].tolist()
    rows.append(len(kept))
return x * sum(rows)
"""


def suggested(body, folder):
    source = model(body, INIT)
    return source, accepted(folder, source)


@pytest.mark.parametrize("name", SUGGESTIONS)
def test_its_diff_leaves_no_finding(name, tmp_path):
    body, becomes, _ = SUGGESTIONS[name]
    after = suggested(body, tmp_path)[1]
    assert becomes in after
    assert findings_in(tmp_path, after) == []


def test_a_block_that_reads_data_in_a_loop_is_fenced_off(tmp_path):
    after = suggested(UNBACKED, tmp_path)[1]
    assert "@torch.compiler.disable\n    def _forward_eagerly(self, y, rows):" in after
    assert "rows = []\n        self._forward_eagerly(y, rows)\n        return" in after
    assert [each.name for each in findings_in(tmp_path, after)] == ["deliberate-break"]


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [*SUGGESTIONS, "fence"])
def test_its_diff_runs_and_compiles(name, tmp_path, monkeypatch, torch):
    body, _, keeps_numbers = SUGGESTIONS.get(name, (UNBACKED, "", True))
    modules = []
    for number, source in enumerate(suggested(body, tmp_path)):
        torch.manual_seed(0)
        modules.append(load(tmp_path, monkeypatch, f"side{number}", source)())
    before, after = modules
    after.load_state_dict(before.state_dict())
    torch._dynamo.reset()
    compiled = torch.compile(after, backend=BACKEND, fullgraph=name != "fence")
    for _ in range(4):
        given = torch.randn(2, 3, 4).unbind()
        got, wanted = compiled(*given), before(*given)
        assert got.shape == wanted.shape
        if keeps_numbers:
            torch.testing.assert_close(got, wanted)
