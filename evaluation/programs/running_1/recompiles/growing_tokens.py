import torch
from torch import nn

model = nn.Sequential(nn.Embedding(10, 8), nn.Linear(8, 10))
fast = torch.compile(model, fullgraph=True)
tokens = torch.zeros(1, 2, dtype=torch.long)
with torch.no_grad():
    for _ in range(20):
        tokens = torch.cat([tokens, fast(tokens)[:, -1:].argmax(-1)], dim=1)
