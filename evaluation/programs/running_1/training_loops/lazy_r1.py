import torch
from torch import nn

critic = torch.compile(
    nn.Sequential(nn.Linear(4, 4), nn.Softplus(), nn.Linear(4, 1)), fullgraph=True
)
for step in range(6):
    real = torch.randn(3, 4).requires_grad_(step == 4)
    score = critic(real).sum()
    if step == 4:
        slope = torch.autograd.grad(outputs=score, inputs=real, create_graph=True)[0]
        score = score + slope.pow(2).sum()
    score.backward()
