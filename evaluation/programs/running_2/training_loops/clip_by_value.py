import torch
from torch import nn

net = nn.Linear(4, 1)
net(torch.randn(2, 4)).sum().backward()
torch.compile(lambda: nn.utils.clip_grad_value_(net.parameters(), 0.5), fullgraph=True)()
