"""Rewrites whose effect shows outside the function: records, flags and checks."""

import pytest

from dynlint.cli.main import run
from tests.rewrite.fixing import findings_in, fixed, load, model

METRICS = """
loss = x.square().mean()
report = {"loss": loss.item()}
report["peak"] = y.max().item() * 2
return loss, report
"""
CALLER = """

def step(x):
    net = torch.compile(Model().eval(), backend="eager", fullgraph=False)
    loss, report = net(x, x)
    return json.dumps(report)


Model.step = staticmethod(step)
"""


def test_the_read_of_a_metric_moves_to_a_caller_in_the_file(tmp_path):
    after = fixed(tmp_path, model(METRICS) + CALLER)
    for key in ("loss", "peak"):
        read = f'    if torch.is_tensor(report.get("{key}")):\n        report["{key}"] = report['
        assert after.count(read) == 1
    assert findings_in(tmp_path, after) == []


def test_a_metric_is_only_suggested_if_a_caller_can_not_be_given_the_read(tmp_path):
    source = model(METRICS) + CALLER.replace("loss, report = net(x, x)", "report = net(x, x)[1]")
    assert {each.fix.grade for each in findings_in(tmp_path, source)} == {"suggestion"}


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
    assert "loss.item()}" in fixed(tmp_path, source)


def test_the_read_passes_through_a_module_that_holds_the_model(tmp_path):
    outer = """

class Outer(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = Model()

    def forward(self, x):
        loss, report = self.inner(x, x)
        return loss * 2, report
"""
    after = fixed(tmp_path, model(METRICS) + outer)
    assert after.endswith(outer) and findings_in(tmp_path, after) == []


def test_a_logger_that_takes_tensors_gets_one(tmp_path):
    source = model('loss = x.mean()\nself.log("loss", loss.item())\nreturn loss')
    assert 'self.log("loss", loss.detach())' in fixed(tmp_path, source)


@pytest.mark.torch
def test_the_caller_of_a_compiled_model_still_gets_numbers(tmp_path, monkeypatch, torch):
    source = model(METRICS) + CALLER
    sources = [source, fixed(tmp_path, source)]
    before, after = (load(tmp_path, monkeypatch, f"side{n}", s) for n, s in enumerate(sources))
    x = torch.randn(3, 4)
    assert after.step(x) == before.step(x)


RECURRENT = "self.embed = nn.Linear(4, 4)\nself.gru = nn.GRU(4, 4)\nself.lstm = nn.LSTM(4, 4)"
THROUGH_BOTH = "return self.gru(x)[0] + self.lstm(self.embed(y))[0]"


def test_recurrent_layers_are_allowed_once_for_the_file(tmp_path):
    after = fixed(tmp_path, model(THROUGH_BOTH, RECURRENT))
    assert after.count("\ntorch._dynamo.config.allow_rnn = True\n") == 1
    assert findings_in(tmp_path, after) == []


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
def test_allowed_recurrent_layers_train_as_before(tmp_path, monkeypatch, torch):
    net = load(tmp_path, monkeypatch, "side", fixed(tmp_path, model(THROUGH_BOTH, RECURRENT)))()
    torch._dynamo.reset()
    given = torch.randn(2, 2, 1, 4).unbind()
    got, wanted = (
        torch.autograd.grad(each(*given).sum(), list(net.parameters()))
        for each in (torch.compile(net, backend="aot_eager", fullgraph=True), net)
    )
    torch.testing.assert_close(got, wanted)


def test_a_flag_that_is_off_already_is_not_set_again(tmp_path):
    after = fixed(tmp_path, model("y.requires_grad = False\nreturn x * y"), unsafe=False)
    assert "if y.requires_grad:\n            y.requires_grad = False" in after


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


TRAIN = """\
import json

from torch import compile, ones

from model import Model as Net

net = compile(Net())
for batch in [ones(3)]:
    net(batch, batch)[0].backward()
    loss, report = net(batch, batch)
    print(json.dumps(report))
"""


def fix_project(folder, monkeypatch, train):
    (folder / "pyproject.toml").touch()
    (folder / "model.py").write_text(model(METRICS))
    (folder / "train.py").write_text(train)
    monkeypatch.chdir(folder)
    run(["--fix", "--unsafe-fixes", "--python", "none", "--target-torch", "2.13"])
    return (folder / "model.py").read_text(), (folder / "train.py").read_text()


def test_the_read_moves_to_another_file_that_compiles_the_model(tmp_path, monkeypatch):
    changed, train = fix_project(tmp_path, monkeypatch, TRAIN)
    assert changed.count("is_compiling") == 2
    assert "\nimport torch\n" in train
    for key in ("loss", "peak"):
        read = f'    if torch.is_tensor(report.get("{key}")):\n        report["{key}"] = report['
        assert train.count(read) == 1
        assert train.index("report = net") < train.index(read) < train.index("json.dumps")
    assert fix_project(tmp_path, monkeypatch, train) == (changed, train)


def test_a_metric_stays_if_another_file_has_no_place_for_the_read(tmp_path, monkeypatch, capsys):
    train = f"{TRAIN}print(json.dumps(net(batch, batch)[1]))\n"
    assert fix_project(tmp_path, monkeypatch, train) == (model(METRICS), train)
    assert "train.py:12 would get a tensor" in capsys.readouterr().err
