"""The table of calls that the ONNX exporter can't translate."""

import pytest

from dynlint.torchdb.onnx import lacks_translation


@pytest.mark.parametrize("name", ["torch.linalg.eigh", "torch.Tensor.cumprod", "torch.nn.RReLU()"])
def test_a_call_that_fails_in_every_probe_is_listed(name):
    assert (2, 13) in lacks_translation(name)


@pytest.mark.parametrize(
    "name", ["torch.add", "torchvision.ops.nms", "torch.cdist", "torch.nn.AdaptiveAvgPool3d()"]
)
def test_a_call_with_a_form_that_exports_is_not(name):
    assert not lacks_translation(name)
