"""A detection loss loops over a list of target dicts and filters their boxes."""

import torch
from torch import nn


def area(boxes):
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


class Criterion:
    def __call__(self, predicted, targets):
        total = predicted.new_zeros(())
        for guess, target in zip(predicted, targets, strict=True):
            boxes = target["boxes"]
            boxes = boxes[area(boxes) > 0]
            total = total + (boxes - guess).abs().sum()
        return total


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.criterion = Criterion()

    def forward(self, x, boxes):
        targets = [{"boxes": each} for each in boxes.unbind(0)]
        return self.criterion(self.proj(x), targets)


def inputs():
    return torch.randn(2, 4), torch.rand(2, 3, 4)
