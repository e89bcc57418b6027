"""Losses, miners and regularizers of pytorch-metric-learning."""

import sys
from functools import partial
from pathlib import Path

import torch
from pytorch_metric_learning import distances, losses, miners, reducers, regularizers

from evaluation.record.packages import record_package, run


def embeddings():
    return torch.randn(8, 6, requires_grad=True)


def labelled(module):
    return module(embeddings(), torch.arange(8) % 3)


PAIR_LOSSES = [
    losses.AngularLoss,
    losses.CircleLoss,
    losses.ContrastiveLoss,
    losses.DynamicSoftMarginLoss,
    losses.FastAPLoss,
    losses.GeneralizedLiftedStructureLoss,
    losses.HistogramLoss,
    losses.InstanceLoss,
    losses.IntraPairVarianceLoss,
    losses.LiftedStructureLoss,
    losses.MarginLoss,
    losses.MultiSimilarityLoss,
    losses.NCALoss,
    losses.NPairsLoss,
    losses.NTXentLoss,
    losses.PNPLoss,
    losses.SignalToNoiseRatioContrastiveLoss,
    losses.SupConLoss,
    losses.TripletMarginLoss,
    losses.TupletMarginLoss,
]
CLASS_LOSSES = [
    losses.ArcFaceLoss,
    losses.CosFaceLoss,
    losses.LargeMarginSoftmaxLoss,
    losses.NormalizedSoftmaxLoss,
    losses.ProxyAnchorLoss,
    losses.ProxyNCALoss,
    losses.SoftTripleLoss,
    losses.SphereFaceLoss,
    losses.SubCenterArcFaceLoss,
]
MINERS = [
    miners.AngularMiner,
    miners.BatchEasyHardMiner,
    miners.BatchHardMiner,
    miners.DistanceWeightedMiner,
    miners.HDCMiner,
    miners.MultiSimilarityMiner,
    miners.PairMarginMiner,
    miners.TripletMarginMiner,
    miners.UniformHistogramMiner,
]

for kind in [*PAIR_LOSSES, *MINERS]:
    run(kind.__name__, kind, labelled)
for kind in CLASS_LOSSES:
    run(kind.__name__, partial(kind, num_classes=3, embedding_size=6), labelled)
run("P2SGradLoss", lambda: losses.P2SGradLoss(6, 3), labelled)
run("RankedListLoss", lambda: losses.RankedListLoss(margin=0.4, Tn=1), labelled)
run("VICRegLoss", losses.VICRegLoss, lambda m: m(embeddings(), ref_emb=embeddings()))
run("CrossBatchMemory", lambda: losses.CrossBatchMemory(losses.ContrastiveLoss(), 6, 16), labelled)
run(
    "SelfSupervisedLoss",
    lambda: losses.SelfSupervisedLoss(losses.NTXentLoss()),
    lambda m: m(embeddings(), embeddings()),
)
run(
    "MultipleLosses",
    lambda: losses.MultipleLosses([losses.ContrastiveLoss(), losses.NCALoss()]),
    labelled,
)
run(
    "ContrastiveLoss[options]",
    lambda: losses.ContrastiveLoss(
        distance=distances.CosineSimilarity(),
        reducer=reducers.PerAnchorReducer(),
        embedding_regularizer=regularizers.LpRegularizer(),
    ),
    labelled,
)
run(
    "TripletMarginLoss[sampled]",
    lambda: losses.TripletMarginLoss(
        triplets_per_anchor=2, reducer=reducers.ClassWeightedReducer(torch.ones(3))
    ),
    labelled,
)

if __name__ == "__main__":
    here = Path(__file__).parent
    sys.exit(record_package("pytorch-metric-learning", "pytorch_metric_learning", here))
