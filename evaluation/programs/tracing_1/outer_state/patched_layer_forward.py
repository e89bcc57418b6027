from torch import nn
import torch
import torch.nn.functional as F

def loud(self, t):
    print(t.shape)
    return F.linear(t, self.weight, self.bias)
nn.Linear.forward = loud


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        return self.proj(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
