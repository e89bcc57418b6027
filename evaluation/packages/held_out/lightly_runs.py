"""Self-supervised losses, heads and memory banks of lightly."""

import sys
from functools import partial
from pathlib import Path

import torch
from lightly import loss
from lightly.models import modules
from lightly.models.modules import heads

from evaluation.record.packages import record_package, run


def batch(*shape):
    return torch.randn(*(shape or (8, 4)), requires_grad=True)


def views():
    return [batch(), batch()]


def pair(module):
    return module(batch(), batch())


def local_views():
    return [(batch(), batch(8, 2, 2, 4)), (batch(), batch(8, 2, 2, 4))]


def regions():
    return torch.randint(0, 3, (2, 3))


for kind in (
    loss.BarlowTwinsLoss,
    loss.DCLLoss,
    loss.DCLWLoss,
    loss.NegativeCosineSimilarity,
    loss.NTXentLoss,
    loss.TiCoLoss,
    loss.VICRegLoss,
):
    run(kind.__name__, kind, pair)
run("NTXentLoss[bank]", lambda: loss.NTXentLoss(memory_bank_size=(12, 4)), pair)
run("DINOLoss", lambda: loss.DINOLoss(4), lambda m: m(views(), views(), epoch=1))
run("SwaVLoss", loss.SwaVLoss, lambda m: m(views(), views()))
run("MSNLoss", loss.MSNLoss, lambda m: m(batch(), batch(), batch(3, 4)))
run("PMSNLoss", loss.PMSNLoss, lambda m: m(batch(), batch(), batch(3, 4)))
run("KoLeoLoss", loss.KoLeoLoss, lambda m: m(batch()))
run("MMCRLoss", loss.MMCRLoss, lambda m: m(batch(8, 2, 4), batch(8, 2, 4)))
run("EMPSSLLoss", loss.EMPSSLLoss, lambda m: m(views()))
run("WMSELoss", lambda: loss.WMSELoss(4, w_size=8), lambda m: m(batch(32, 4)))
run(
    "IBOTPatchLoss",
    lambda: loss.IBOTPatchLoss(4),
    lambda m: m(batch(), batch(), torch.ones(2, 2, 2, dtype=torch.bool)),
)
run(
    "VICRegLLoss",
    lambda: loss.VICRegLLoss(num_matches=(2, 2)),
    lambda m: m(local_views(), [torch.rand(8, 2, 2, 2)] * 2),
)
run(
    "DetConSLoss",
    lambda: loss.DetConSLoss(gather_distributed=False),
    lambda m: m(batch(2, 3, 4), batch(2, 3, 4), regions(), regions()),
)
for kind in (
    heads.BarlowTwinsProjectionHead,
    heads.BYOLProjectionHead,
    heads.DINOProjectionHead,
    heads.MoCoProjectionHead,
    heads.SimCLRProjectionHead,
    heads.SwaVProjectionHead,
):
    run(kind.__name__, partial(kind, 4, 8, 4), lambda m: m(batch()))
run("SwaVPrototypes", lambda: heads.SwaVPrototypes(4, [3, 5], 2), lambda m: m(batch(), step=1))
run("SMoGPrototypes", lambda: heads.SMoGPrototypes(torch.rand(8, 4), 0.9), pair)
run("NNMemoryBank", lambda: modules.NNMemoryBankModule((12, 4)), lambda m: m(batch(), update=True))

if __name__ == "__main__":
    sys.exit(record_package("lightly", "lightly", Path(__file__).parent))
