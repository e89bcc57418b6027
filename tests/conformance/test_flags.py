"""Each flag of torch._dynamo.config cures in real torch what the tables say that it cures."""

import logging
import warnings

import pytest

import dynlint

MODEL = """\
import logging
import warnings

import torch
from torch import nn

log = logging.getLogger(__name__)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(4, 4)
        self.proj = nn.Linear(4, 4)
        self.steps = 0

    def forward(self, x):
        {}
        return x * 2


def inputs():
    return (torch.randn(2, 4),)
"""
CURES = [
    ("allow_rnn", True, "x = self.rnn(x)[0]"),
    ("allow_unspec_int_on_nn_module", True, "self.steps += 1"),
    ("capture_scalar_outputs", True, "x = x / x.sum().item()"),
    ("capture_dynamic_output_shape_ops", True, "x = x[x > 0].sum()"),
    ("trace_autograd_ops", True, "self.proj(x).sum().backward()"),
    ("trace_autograd_ops", True, "h = self.proj(x); x = torch.autograd.grad(h.sum(), h)[0]"),
    ("reorderable_logging_functions", {print}, "print('x is', x)"),
    ("reorderable_logging_functions", {warnings.warn}, "warnings.warn('slow')"),
    ("ignore_logging_functions", {print}, "print(x.shape)"),
    ("ignore_logging_functions", {warnings.warn}, "warnings.warn('slow')"),
    ("ignore_logging_functions", {logging.Logger.info}, "log.info('slow')"),
]


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("flag", "value", "statement"), CURES)
def test_dynlint_and_torch_agree_with_the_flag_and_without(tmp_path, flag, value, statement):
    torch = pytest.importorskip("torch")
    from tests.conformance.observe import RELEASE, observe

    path = tmp_path / "model.py"
    path.write_text(MODEL.format(statement))

    def is_harmed():
        verdict = observe(path, "compile")
        return bool(verdict["lines"]) or verdict.get("recompiles", 0) >= 2

    assert is_harmed()
    assert dynlint.check([path], target_torch=RELEASE)
    with torch._dynamo.config.patch({flag: value}):
        assert not is_harmed()
    assert not dynlint.check([path], target_torch=RELEASE, dynamo_flags=[flag])


def test_a_shape_cannot_be_printed_out_of_order(tmp_path):
    path = tmp_path / "model.py"
    path.write_text(MODEL.format("print(x.shape)"))
    assert dynlint.check([path], dynamo_flags=["reorderable_logging_functions"])
