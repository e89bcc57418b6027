from torch import nn
import contextlib
import torch

@contextlib.contextmanager
def verbose(net):
    net.loud = True
    yield
    net.loud = False


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.loud = False

    def forward(self, x):
        if self.loud:
            print("forward")
        return self.proj(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
with verbose(model):
    out = compiled(torch.randn(4, 8))
