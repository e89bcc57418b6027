from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.layer = nn.Transformer(8, 2, 1, 1, 8)

    def forward(self, x):
        mask = torch.full((4, 4), 0.0)
        return self.layer(x, x, tgt_mask=mask, tgt_key_padding_mask=x[:, 0] > 9, tgt_is_causal=False)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
