from torch import nn
import torch

class Watched(nn.Module):
    def __getattribute__(self, name):
        return super().__getattribute__(name)
    def forward(self, t):
        return t + 1
LAYER = Watched()


def step(x):
    return LAYER(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
