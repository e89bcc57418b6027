from torch import nn
from torch.utils.checkpoint import checkpoint
import torch

class State:
    pass


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        state = State()
        def block(t):
            state.keys = self.proj(t)
            return t + 1
        return checkpoint(block, x, use_reentrant=True)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
