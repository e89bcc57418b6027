"""Rewrites whose effect shows outside the function: records, flags and checks."""

import pytest

from tests.rewrite.comparing import BACKEND
from tests.rewrite.fixing import findings_in, fixed, load, model


@pytest.mark.parametrize(
    "use",
    [
        'if report["loss"] > 1:\n    loss = -loss',
        'x = x[: int(report["loss"])]',
        "self.text = json.dumps(report)",
        "self.total = sum(report.values())",
    ],
)
def test_a_metric_that_the_model_itself_reads_stays_a_number(use, tmp_path):
    source = model(f'loss = x.mean()\nreport = {{"loss": loss.item()}}\n{use}\nreturn x, report')
    assert [each.fix for each in findings_in(tmp_path, source) if each.fix] == []


def test_a_logger_that_takes_tensors_gets_one(tmp_path):
    source = model('loss = x.mean()\nself.log("loss", loss.item())\nreturn loss')
    assert 'self.log("loss", loss.detach())' in fixed(tmp_path, source)


EXPORTED_AND_COMPILED = """
import torch


def mean_of(itemsANNOTATION):
    return (items[0] + items[1]) / len(items)


class Net(torch.nn.Module):
    def forward(self, items):
        return mean_of(items)


torch.compile(Net())([torch.randn(3), torch.randn(3)])
torch.export.export(Net(), (torch.randn(4, 3),), dynamic_shapes=({0: torch.export.Dim("b")},))
"""
COUNTED = (
    'n = (y > 0).sum().item()\nif n < 1:\n    raise ValueError(f"only {n}")\nreturn x.new_ones(n)'
)


def test_a_check_of_a_captured_int_needs_no_branch(tmp_path):
    after = fixed(tmp_path, model(COUNTED), mode="fullgraph")
    assert 'torch._check(n >= 1, lambda: "unexpected: n < 1")\n        elif n < 1:' in after


@pytest.mark.torch
def test_a_check_of_a_captured_int_compiles_and_still_raises(tmp_path, monkeypatch, torch):
    net = load(tmp_path, monkeypatch, "side", fixed(tmp_path, model(COUNTED), mode="fullgraph"))()
    torch._dynamo.reset()
    compiled, x = torch.compile(net, backend=BACKEND, fullgraph=True), torch.ones(3)
    assert compiled(x, x).shape == (3,)
    with pytest.raises(RuntimeError):
        compiled(x, -x)


@pytest.mark.parametrize("annotation", ["", ": list[torch.Tensor]"])
def test_a_length_stays_if_the_function_would_take_a_list(annotation, tmp_path):
    source = EXPORTED_AND_COMPILED.replace("ANNOTATION", annotation)
    assert findings_in(tmp_path, source) and fixed(tmp_path, source) == source


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return x[x > 0]", "`torch.where(x > 0, x, 0)`"),
        ("return x[x.sum(-1) > 0]", "`torch.where((x.sum(-1) > 0).unsqueeze(-1), x, 0)`"),
        (
            "return x[y > 0, :]",
            "`mask` is `y > 0` with an axis of size 1 for each later axis of `x`",
        ),
        ("n = y.argmax()\nreturn x[0, n : n + 4]", "positions, `n + torch.arange(4)`"),
        ("n = y.argmax()\nreturn x[n:]", "outside `torch.arange(size) >= n`"),
        ("n = y.argmax()\nreturn x[:-n]", "outside `torch.arange(size) < size - n`"),
    ],
)
def test_advice_fits_the_subscript(body, advice, tmp_path):
    assert advice in findings_in(tmp_path, model(body))[0].suggestion
