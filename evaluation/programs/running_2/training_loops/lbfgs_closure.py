import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 1))
fast, optimizer, x = (
    torch.compile(net, fullgraph=True),
    torch.optim.LBFGS(net.parameters(), max_iter=3),
    torch.randn(3, 4),
)


def closure():
    optimizer.zero_grad()
    loss = fast(x).square().mean()
    loss.backward()
    return loss


optimizer.step(closure)
