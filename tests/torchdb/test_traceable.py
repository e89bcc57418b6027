"""What is known to trace: the common calls are, and nothing that a table says breaks."""

import pytest

from dynlint.core.targets import RELEASES
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.traceable import is_known_to_trace
from tests.conformance.generate.store import read_table
from tests.conformance.tables.claims import TABLES

STORED = read_table(TABLES / "traceable.toml")
EVERYDAY = """
torch.add torch.cat torch.where torch.nn.functional.relu torch.nn.functional.interpolate
torch.nn.functional.one_hot torch.linalg.norm torch.fft.rfft Tensor.view Tensor.cuda
Tensor.attributes.T torch.nn.Linear() torch.nn.BatchNorm2d() torch.nn.Softmax torch.no_grad
torch.autocast torch.cuda.is_available torch.finfo torch.distributions.Normal
torch.distributions.Normal().rsample torch.FloatTensor torch.nn.init.normal_
torch.nn.utils.rnn.pad_sequence numpy.sqrt ndarray.reshape builtins.zip math.sqrt list.append
str.format itertools.chain functools.partial Module.parameters einops.rearrange
torchvision.ops.roi_align
"""


@pytest.mark.parametrize("name", EVERYDAY.split())
def test_an_everyday_call_is_known(name):
    assert is_known_to_trace(name, (2, 13))


@pytest.mark.parametrize(
    "name",
    [
        "",
        "torch",
        "torch.absent",
        "torch.add.out",
        "torch.nn.LSTM()",
        "torch.nn.Linear",
        "time.time",
    ],
)
def test_what_breaks_or_was_never_run_is_not_known(name):
    assert not is_known_to_trace(name, RELEASES[-1])


@pytest.mark.parametrize(
    ("inner", "public"),
    [
        ("torch.distributions.normal.Normal().rsample", "torch.distributions.Normal().rsample"),
        ("torch.distributions.utils.clamp_probs", "torch.distributions.utils.clamp_probs"),
        ("torch.nn.modules.activation.ReLU()", "torch.nn.ReLU()"),
        ("torch.functional.F.relu", "torch.nn.functional.relu"),
        ("torchvision.ops.boxes.box_area", "torchvision.ops.box_area"),
        ("torch.Tensor.add", "Tensor.add"),
        ("builtins.dict.fromkeys", "dict.fromkeys"),
    ],
)
def test_a_name_is_known_by_each_of_its_spellings(inner, public):
    assert public_name(inner) == public
    assert is_known_to_trace(inner, (2, 13))


@pytest.mark.parametrize("minor", STORED)
def test_the_package_reads_what_the_generator_wrote(minor):
    everything = set().union(*STORED.values())
    assert {name for name in everything if is_known_to_trace(name, (2, minor))} == STORED[minor]


@pytest.mark.parametrize("minor", STORED)
def test_nothing_is_both_known_to_trace_and_listed_as_breaking(minor):
    listings = {name: listing for name in STORED[minor] if (listing := listing_of(name))}
    assert [name for name, each in listings.items() if (2, minor) in each.verdict.fullgraph] == []
