import types

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.cfg = cfg

    def forward(self, x):
        return x * min(self.cfg.step, 100)


cfg = types.SimpleNamespace(step=0)
fast = torch.compile(Net(cfg), fullgraph=True)
for i in range(15):
    cfg.step = i
    fast(torch.randn(4))
