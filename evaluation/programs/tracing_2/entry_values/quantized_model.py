from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        return self.proj(x)


model = Model()
model = torch.ao.quantization.quantize_dynamic(model, {nn.Linear})
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
