"""The order of a compile call's blockers, its module tree, and the settings that it is offered."""

from textwrap import dedent

import pytest

import dynlint

LAYERS = """
import torch
from torch import nn


def deep(x):
    return x * x.max().item()  # first


class Gate(nn.Module):
    def forward(self, x):
        return deep(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(4, 4), nn.LSTM(4, 4))
        self.gates = nn.ModuleList(Gate() for _ in range(3))
        self.head = nn.Linear(4, 2)

    def forward(self, x):
        for gate in self.gates:
            x = gate(x)
        print(x)  # second
        x, _ = self.stem(x)  # third
        return self.head(x)


torch.compile(Net())(torch.randn(2, 4))
"""
SCRIPT = """
import torch


def step(x):
    {body}
    return x


torch.compile(step{options})(torch.randn(4))
"""


@pytest.fixture
def site(tmp_path):
    def judge(source, torch="2.13"):
        (tmp_path / "train.py").write_text(dedent(source))
        models = dynlint.readiness(tmp_path, target_torch=torch, python="none", isolated=True)
        [model] = [each for each in models if each.kind == "site"]
        return model

    return judge


def flat(modules, depth=0):
    for each in modules:
        yield depth, each.name, each.class_name, each.verdict, each.copies
        yield from flat(each.children, depth + 1)


def test_stops_come_in_the_order_in_which_they_run_however_deep_they_lie(site):
    lines = LAYERS.split("\n")
    stops = site(LAYERS).overview.stops
    said = [lines[stop.location.start.row - 1].partition("# ")[2] for stop in stops]
    assert said == ["first", "second", "third"]


def test_each_module_has_its_own_verdict_and_equal_layers_are_one(site):
    assert list(flat(site(LAYERS).overview.modules)) == [
        (0, "", "Net", "blocked", 1),
        (1, "gates.0-2", "Gate", "blocked", 3),
        (1, "stem", "Sequential", "blocked", 1),
        (2, "0", "Linear", "ready", 1),
        (2, "1", "LSTM", "blocked", 1),
        (1, "head", "Linear", "ready", 1),
    ]


def test_a_module_with_a_gap_is_not_ready(site):
    source = LAYERS.replace("x * x.max().item()", "__import__('absent').run(x)")
    verdicts = {name: verdict for _, name, _, verdict, _ in flat(site(source).overview.modules)}
    assert verdicts["gates.0-2"] == "unknown"


def offers(model):
    return {
        each.flags: (
            [stop.line[2] for stop in each.traced],
            [stop.line[2] for stop in each.exposed],
        )
        for each in model.overview.settings
    }


def test_a_setting_is_offered_for_the_releases_where_it_traces_the_lines(site):
    source = SCRIPT.format(body="x = x * x.max().item()\n    x = x + x.min().item()", options="")
    scalars = {("capture_scalar_outputs",): ([6, 7], [])}
    assert offers(site(source)) == {("fullgraph",): ([6, 7], []), **scalars}
    assert offers(site(source, "2.8")) == scalars


def test_a_setting_that_only_moves_the_break_is_not_offered(site):
    body = "n = x.max().item()\n    if n > 0:\n        x = x + 1"
    assert offers(site(SCRIPT.format(body=body, options=""))) == {}


def test_a_late_event_belongs_to_the_verdict_of_the_compiled_function(site):
    source = """
        import torch


        def inner(x, rate):
            return x.add(x, alpha=rate)


        def step(x, rate):
            return inner(x, rate)


        compiled = torch.compile(step, fullgraph=True)
        for index in range(12):
            compiled(torch.randn(4), 0.9**index)
    """
    model = site(source)
    assert (model.name, model.verdict) == ("step", "blocked")
    assert [stop.is_break for stop in model.overview.stops] == [False]
