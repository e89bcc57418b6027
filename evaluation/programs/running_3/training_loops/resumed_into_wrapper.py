import copy

import torch
from torch import nn

net = nn.Linear(4, 1)
weights = copy.deepcopy(net.state_dict())
net = torch.compile(net, fullgraph=True)
net.load_state_dict(weights)
net(torch.randn(2, 4))
