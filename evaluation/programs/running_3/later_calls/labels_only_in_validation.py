import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 3)

    def forward(self, x, labels=None):
        logits = self.layer(x)
        if labels is not None and (labels < 0).any():
            raise ValueError("labels")
        return logits


net = torch.compile(Net(), fullgraph=True)
net(torch.randn(2, 4))
net(torch.randn(2, 4), torch.tensor([0, 1]))
