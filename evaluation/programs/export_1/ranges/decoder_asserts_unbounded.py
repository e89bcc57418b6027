import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens, self.places = nn.Embedding(50, 16), nn.Embedding(64, 16)
        self.qkv = nn.Linear(16, 48)

    def forward(self, x):
        b, t = x.shape
        assert t <= 64, "too long"
        h = self.tokens(x) + self.places(torch.arange(t))
        q, k, v = (each.view(b, t, 2, 8).transpose(1, 2) for each in self.qkv(h).split(16, dim=2))
        return (
            F.scaled_dot_product_attention(q, k, v, is_causal=True)
            .transpose(1, 2)
            .reshape(b, t, 16)
        )


export(Net().eval(), (torch.ones(3, 10, dtype=torch.long),), dynamic_shapes=({1: Dim("length")},))
