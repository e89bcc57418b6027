from torch import nn
import torch
import torch.nn.functional as F

real = F.gelu
def checked(t):
    assert not t.isnan().any(), f"bad {t.shape}"
    return real(t)
F.gelu = checked


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.act = nn.GELU()

    def forward(self, x):
        return F.gelu(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
