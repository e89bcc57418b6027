import copy

import torch
from torch import nn

net = nn.Linear(4, 1)
best = copy.deepcopy(net.state_dict())
fast = torch.compile(net, fullgraph=True)
fast(torch.randn(2, 4)).sum().backward()
fast.load_state_dict(best)
