"""Rewrites whose effect shows outside the function: records, flags and checks."""

import pytest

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


COUNTED = (
    'n = (y > 0).sum().item()\nif n < 1:\n    raise ValueError(f"only {n}")\nreturn x.new_ones(n)'
)


def test_a_check_of_a_captured_int_needs_no_branch(tmp_path):
    after = fixed(tmp_path, model(COUNTED), mode="fullgraph")
    assert 'torch._check(n >= 1, lambda: "only {n}")' in after


@pytest.mark.torch
def test_a_check_of_a_captured_int_compiles_and_still_raises(tmp_path, monkeypatch, torch):
    net = load(tmp_path, monkeypatch, "side", fixed(tmp_path, model(COUNTED), mode="fullgraph"))()
    torch._dynamo.reset()
    compiled, x = torch.compile(net, backend="eager", fullgraph=True), torch.ones(3)
    assert compiled(x, x).shape == (3,)
    with pytest.raises(RuntimeError):
        compiled(x, -x)
