import io

import torch
from torch import nn

net = nn.Linear(4, 1)
fast = torch.compile(net, fullgraph=True)
fast(torch.randn(2, 4))
file = io.BytesIO()
torch.save({"model": fast.state_dict()}, file)
file.seek(0)
nn.Linear(4, 1).load_state_dict(torch.load(file)["model"])
