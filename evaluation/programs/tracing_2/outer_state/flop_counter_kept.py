from torch import nn
import torch
import torch.utils.flop_counter


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        return self.proj(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
counter = torch.utils.flop_counter.FlopCounterMode(display=False)
with counter:
    out = compiled(torch.randn(4, 8))
