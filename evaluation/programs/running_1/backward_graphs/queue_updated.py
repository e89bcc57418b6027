import torch
from torch import nn


class Contrast(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.register_buffer("queue", torch.randn(4, 6))

    def forward(self, x):
        q = self.proj(x)
        logits = q @ self.queue.clone().detach()
        self.queue[:, :2] = q.detach().t()
        return logits.logsumexp(1).mean()


fast = torch.compile(Contrast(), fullgraph=True)
for _ in range(3):
    fast(torch.randn(2, 4)).backward()
