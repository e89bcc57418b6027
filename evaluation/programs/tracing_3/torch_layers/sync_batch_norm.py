import torch
from torch import nn

net = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.BatchNorm1d(4))).eval()


@torch.compile(fullgraph=True)
def f(x):
    return net(x)


f(torch.randn(3, 4))
