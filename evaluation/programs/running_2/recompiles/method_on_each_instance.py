import torch


class Expert:
    def __init__(self, name):
        self.name, self.weight = name, torch.randn(4)

    @torch.compile(fullgraph=True)
    def apply(self, x):
        return x * self.weight


for i in range(12):
    Expert(f"e{i}").apply(torch.randn(4))
