from torch import nn
import torch

class Gain(nn.Parameter):
    pass


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.gain = Gain(torch.ones(8))

    def forward(self, x):
        return x * self.gain


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
