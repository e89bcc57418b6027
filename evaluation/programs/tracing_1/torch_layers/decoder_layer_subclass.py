from torch import nn
import torch

class Layer(nn.TransformerDecoderLayer):
    def forward(self, t):
        return self.norm1(t + self._sa_block(t, None, None))


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.layer = Layer(8, 2, 8)

    def forward(self, x):
        return self.layer(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
