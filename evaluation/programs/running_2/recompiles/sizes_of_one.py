import itertools

import torch

fast = torch.compile(lambda x: x.relu() + 1, fullgraph=True)
for shape in itertools.product((1, 3), repeat=4):
    fast(torch.randn(*shape))
