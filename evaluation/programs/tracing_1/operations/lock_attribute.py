from torch import nn
import threading
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.lock = threading.RLock()

    def forward(self, x):
        with self.lock:
            return self.proj(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
