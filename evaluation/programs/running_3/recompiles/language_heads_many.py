import torch
from torch import nn

names = [f"lang{n}" for n in range(12)]
heads = nn.ModuleDict({name: nn.Linear(4, 2) for name in names})


def run(x, language):
    return heads[language](x)


run = torch.compile(run, fullgraph=True)
for name in names:
    run(torch.randn(2, 4), name).sum().backward()
