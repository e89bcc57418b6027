import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(4, 2, 8), 1)

    def forward(self, x):
        mask = torch.full((2, 2), -torch.inf).triu(1)
        return self.decoder(x, x, tgt_mask=mask)


def inputs():
    return (torch.randn(2, 4),)
