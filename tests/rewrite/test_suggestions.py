"""Rewrites that are shown and never applied. Their diffs must still be working code."""

import pytest

from dynlint.fix.edits import apply_edits
from tests.rewrite.fixing import findings_in, fixed, load, model

INIT = """
self.layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(3))
self.proj = nn.Linear(4, 4)
self.lstm = nn.LSTM(4, 4)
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
    "numpy order": ("return x[torch.from_numpy(np.random.permutation(3))]", "randperm(3)", False),
    "layer in forward": ("return nn.Linear(4, 2)(x)", "_fixed_linear = (nn.Linear(4, 2),)", False),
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
        "torch.where(selected, expert(torch.where(selected, x, 1)), out)",
        True,
    ),
    "experts by index": (
        """
        weights, chosen = y[:, :3].softmax(1).topk(2, dim=1)
        out, sent = torch.zeros_like(x), F.one_hot(chosen, 3).permute(2, 1, 0)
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
    "lstm on an input": ("return self.lstm(x)[0]", "config.allow_rnn = True", True),
}
RAGGED = """
x = x * 2
rows = []
for row in y:
    kept = row[row > 0].tolist()
    rows.append(len(kept))
return x * sum(rows)
"""


def suggested(body, folder):
    source = model(body, INIT)
    fix = next(each.fix for each in findings_in(folder, source) if each.fix)
    assert fix.grade == "suggestion" and fix.condition
    assert fixed(folder, source) == source
    return source, apply_edits(str(folder / "model.py"), source.encode(), fix.edits).decode()


@pytest.mark.parametrize("name", SUGGESTIONS)
def test_its_diff_leaves_no_finding(name, tmp_path):
    body, becomes, _ = SUGGESTIONS[name]
    after = suggested(body, tmp_path)[1]
    assert becomes in after
    assert findings_in(tmp_path, after) == []


def test_a_block_that_reads_data_in_a_loop_is_fenced_off(tmp_path):
    after = suggested(RAGGED, tmp_path)[1]
    assert "@torch.compiler.disable\n    def _forward_eagerly(self, y, rows):" in after
    assert "rows = []\n        self._forward_eagerly(y, rows)\n        return" in after
    assert [each.name for each in findings_in(tmp_path, after)] == ["deliberate-break"]


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [*SUGGESTIONS, "fence"])
def test_its_diff_runs_and_compiles(name, tmp_path, monkeypatch, torch):
    body, _, keeps_numbers = SUGGESTIONS.get(name, (RAGGED, "", True))
    modules = []
    for number, source in enumerate(suggested(body, tmp_path)):
        torch.manual_seed(0)
        modules.append(load(tmp_path, monkeypatch, f"side{number}", source)())
    before, after = modules
    after.load_state_dict(before.state_dict())
    torch._dynamo.reset()
    compiled = torch.compile(after, backend="eager", fullgraph=name != "fence")
    for _ in range(4):
        given = torch.randn(2, 3, 4).unbind()
        got, wanted = compiled(*given), before(*given)
        assert got.shape == wanted.shape
        if keeps_numbers:
            torch.testing.assert_close(got, wanted)
