import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

net = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 1))
fast = torch.compile(net, fullgraph=True)
optimizer = torch.optim.Adam(net.parameters())
for epoch in range(3):
    for x, y in DataLoader(TensorDataset(torch.randn(10, 4), torch.randn(10, 1)), batch_size=4):
        optimizer.zero_grad()
        F.mse_loss(fast(x), y).backward()
        optimizer.step()
