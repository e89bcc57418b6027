from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.attention = nn.MultiheadAttention(8, 2)

    def forward(self, x, padding):
        return self.attention(x, x, x, padding, attn_mask=torch.zeros(4, 4, dtype=torch.bool))[0]


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8), torch.zeros(4, dtype=torch.bool))
