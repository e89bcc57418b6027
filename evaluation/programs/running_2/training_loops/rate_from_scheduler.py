import torch
from torch import nn

net = nn.Linear(4, 1)
optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 / (1 + step))
decay = torch.compile(lambda w, lr: w.sub(w, alpha=lr), fullgraph=True)
for _ in range(12):
    decay(net.weight.detach(), schedule.get_last_lr()[0])
    optimizer.step()
    schedule.step()
