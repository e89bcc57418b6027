import torch
from torch import nn

net = nn.Linear(4, 1)
average = torch.optim.swa_utils.AveragedModel(net)
torch.compile(average, fullgraph=True)(torch.randn(2, 4))
