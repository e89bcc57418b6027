import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8), 1)

    def forward(self, x):
        return self.encoder(x, src_key_padding_mask=torch.tensor([False, True]))


def inputs():
    return (torch.randn(2, 4),)
