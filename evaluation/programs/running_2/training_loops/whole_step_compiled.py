import torch
from torch import nn

net = nn.Linear(4, 1)
optimizer = torch.optim.RMSprop(net.parameters())


def train_step(x):
    net(x).sum().backward()
    optimizer.step()


torch.compile(train_step, fullgraph=True)(torch.randn(2, 4))
