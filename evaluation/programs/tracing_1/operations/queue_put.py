from torch import nn
import queue
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.outbox = queue.Queue()

    def forward(self, x):
        self.outbox.put(x.detach())
        return x + 1


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
