import itertools

import torch
from torch import nn

heads = nn.ModuleDict({name: nn.Linear(4, 2) for name in ("ner", "pos", "chunk")})


def run(x, task):
    return heads[task](x)


run = torch.compile(run, fullgraph=True)
for task in itertools.islice(itertools.cycle(heads), 30):
    run(torch.randn(2, 4), task).sum().backward()
