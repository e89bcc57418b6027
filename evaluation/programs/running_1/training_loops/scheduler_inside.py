import torch
from torch import nn

net = nn.Linear(4, 1)
schedule = torch.optim.lr_scheduler.StepLR(torch.optim.SGD(net.parameters()), 2)
torch.compile(lambda x: net(x) * schedule.get_last_lr()[0], fullgraph=True)(torch.randn(2, 4))
