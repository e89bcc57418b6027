import enum

import torch


class Mode(enum.Enum):
    SUM = "sum"
    MEAN = "mean"

    @classmethod
    def _missing_(cls, value):
        return cls.SUM


@torch.compile(fullgraph=True)
def f(x):
    return x.sum() if Mode("other") is Mode["SUM"] else x.mean()


f(torch.randn(3, 4))
