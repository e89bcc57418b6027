import torch
import torch.nn.functional as F
from torch import nn

net = nn.Linear(4, 1)
optimizer = torch.optim.AdamW(net.parameters(), lr=1e-3)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 20)
fast = torch.compile(net, fullgraph=True)
for _ in range(20):
    F.mse_loss(fast(torch.randn(3, 4)), torch.randn(3, 1)).backward()
    nn.utils.clip_grad_norm_(net.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad(set_to_none=True)
    schedule.step()
