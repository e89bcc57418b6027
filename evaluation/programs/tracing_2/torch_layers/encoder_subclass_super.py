from torch import nn
import torch

class Encoder(nn.TransformerEncoder):
    def forward(self, t, mask):
        return super().forward(t, mask)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.encoder = Encoder(nn.TransformerEncoderLayer(8, 2, 8), 1)

    def forward(self, x):
        return self.encoder(x, torch.zeros(4, 4))


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
