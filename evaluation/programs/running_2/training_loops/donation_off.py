import torch
from torch import nn

torch._functorch.config.donated_buffer = False
fast = torch.compile(nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4)), fullgraph=True)
fast(torch.randn(3, 4)).sum().backward()
loss = fast(torch.randn(3, 4)).sum()
loss.backward(retain_graph=True)
loss.backward()
