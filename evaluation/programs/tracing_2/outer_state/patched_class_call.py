from torch import nn
import torch

def loud(self, *args):
    print(type(self))
    return self.forward(*args)
nn.Module.__call__ = loud


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        return self.proj(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
