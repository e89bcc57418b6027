import torch
import torch.nn.functional as F
from torch import nn


class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.policy, self.value = nn.Linear(4, 2), nn.Linear(4, 1)

    def forward(self, x):
        return {"logits": self.policy(x), "value": self.value(x)}


out = torch.compile(Agent(), fullgraph=True)(torch.randn(3, 4))
F.mse_loss(out["value"], torch.zeros(3, 1)).backward()
out["logits"].log_softmax(-1).mean().backward()
