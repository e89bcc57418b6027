"""Detection models, box operators, transforms and a few classifiers of torchvision."""

import sys
from collections import OrderedDict
from functools import partial
from pathlib import Path

import torch
from torch import nn
from torchvision import models, ops, transforms
from torchvision.models import detection
from torchvision.models.detection.anchor_utils import AnchorGenerator, DefaultBoxGenerator

from evaluation.record.packages import record_package, run

SMALL = {"num_classes": 3, "min_size": 32, "max_size": 48}
FEW_BOXES = {"rpn_post_nms_top_n_train": 8, "rpn_post_nms_top_n_test": 8, "box_score_thresh": 0.0}


def backbone():
    layer = nn.Conv2d(3, 32, 8, stride=8)
    layer.out_channels = 32
    return layer


def anchors(ratios=(0.5, 1.0)):
    return AnchorGenerator(((16,),), (ratios,))


def boxes():
    return torch.tensor([[2.0, 2.0, 20.0, 22.0], [10.0, 8.0, 30.0, 28.0]])


def detect(model):
    target = {
        "boxes": boxes(),
        "labels": torch.tensor([1, 2]),
        "masks": torch.ones(2, 32, 40, dtype=torch.uint8),
        "keypoints": torch.tensor([12.0, 12.0, 1.0]).repeat(2, 17, 1),
    }
    return model([torch.rand(3, 32, 40)], [target] if model.training else None)


def two_stage(kind):
    return kind(backbone(), rpn_anchor_generator=anchors(), **SMALL, **FEW_BOXES)


def ssd():
    features = backbone()
    features.out_channels = [32]
    return detection.ssd.SSD(features, DefaultBoxGenerator([[2]]), (32, 32), 3)


def image(side):
    return lambda module: module(torch.rand(2, 3, side, side))


def pyramid():
    return OrderedDict(a=torch.rand(1, 4, 16, 16), b=torch.rand(1, 4, 8, 8))


for kind in (detection.FasterRCNN, detection.MaskRCNN, detection.KeypointRCNN):
    run(kind.__name__, partial(two_stage, kind), detect, "train eval")
for kind, ratios in ((detection.RetinaNet, (0.5, 1.0)), (detection.FCOS, (1.0,))):
    build = partial(kind, anchor_generator=anchors(ratios), score_thresh=0.0, **SMALL)
    run(kind.__name__, lambda build=build: build(backbone()), detect, "train eval")
run("SSD", ssd, detect, "train eval")

run(
    "MultiScaleRoIAlign",
    lambda: ops.MultiScaleRoIAlign(["a", "b"], 3, 2),
    lambda m: m(pyramid(), [boxes()], [(64, 64)]),
)
run("FeaturePyramidNetwork", lambda: ops.FeaturePyramidNetwork([4, 4], 4), lambda m: m(pyramid()))
run("RoIPool", lambda: ops.RoIPool(3, 0.25), lambda m: m(torch.rand(1, 4, 8, 8), [boxes()]))
run("DropBlock2d", lambda: ops.DropBlock2d(0.2, 3), image(8))
run("StochasticDepth", lambda: ops.StochasticDepth(0.2, "row"), image(8))
run("SqueezeExcitation", lambda: ops.SqueezeExcitation(3, 2), image(8))
run(
    "DeformConv2d",
    lambda: ops.DeformConv2d(3, 4, 3),
    lambda m: m(torch.rand(1, 3, 6, 6), torch.rand(1, 18, 4, 4)),
)

TRANSFORMS = {
    transforms.CenterCrop: (8,),
    transforms.ColorJitter: (0.2, 0.2, 0.2, 0.1),
    transforms.ElasticTransform: (5.0, 1.0),
    transforms.GaussianBlur: (3,),
    transforms.Normalize: ([0.5] * 3, [0.2] * 3),
    transforms.Pad: (2,),
    transforms.RandomAffine: (10, (0.1, 0.1), (0.9, 1.1), 5),
    transforms.RandomAutocontrast: (1.0,),
    transforms.RandomCrop: (8,),
    transforms.RandomErasing: (1.0,),
    transforms.RandomGrayscale: (1.0,),
    transforms.RandomHorizontalFlip: (1.0,),
    transforms.RandomPerspective: (0.3, 1.0),
    transforms.RandomResizedCrop: (8,),
    transforms.RandomRotation: (10,),
    transforms.Resize: (8,),
}
for kind, arguments in TRANSFORMS.items():
    run(kind.__name__, partial(kind, *arguments), image(16))
for kind in (transforms.AutoAugment, transforms.RandAugment, transforms.TrivialAugmentWide):
    run(kind.__name__, kind, lambda m: m(torch.randint(0, 255, (3, 16, 16), dtype=torch.uint8)))

run("ResNet", lambda: models.ResNet(models.resnet.BasicBlock, [1, 1, 1, 1], 3), image(32))
run("DenseNet", lambda: models.DenseNet(4, (2, 2), 8, memory_efficient=True), image(32))
run("VisionTransformer", lambda: models.VisionTransformer(16, 8, 1, 2, 8, 8), image(16))
run(
    "SwinTransformer",
    lambda: models.SwinTransformer([2, 2], 8, [2, 1], [2, 2], [4, 4]),
    image(16),
)

if __name__ == "__main__":
    sys.exit(record_package("torchvision", "torchvision", Path(__file__).parent))
