import torch
from torch import nn


class Plain(torch.optim.Optimizer):
    def __init__(self, params):
        super().__init__(params, {"lr": 0.1})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                p.add_(p.grad, alpha=-group["lr"])


net = nn.Linear(4, 1)
optimizer = Plain(net.parameters())
update = torch.compile(optimizer.step, fullgraph=True)
for step in range(12):
    net(torch.randn(2, 4)).sum().backward()
    for group in optimizer.param_groups:
        group["lr"] = 0.1 / (step + 1)
    update()
