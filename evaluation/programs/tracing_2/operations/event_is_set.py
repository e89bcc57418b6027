from torch import nn
import multiprocessing
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.stop = multiprocessing.Event()

    def forward(self, x):
        return x if self.stop.is_set() else x + 1


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
