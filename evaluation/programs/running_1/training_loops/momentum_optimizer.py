import torch
from torch import nn


class Heavy(torch.optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, dict(lr=lr, beta=0.9))

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is None:
                    continue
                state = self.state[p]
                if "m" not in state:
                    state["m"] = torch.zeros_like(p)
                state["m"].mul_(group["beta"]).add_(p.grad)
                p.add_(state["m"], alpha=-group["lr"])


net = nn.Linear(4, 1)
optimizer = Heavy(net.parameters(), 0.1)
update = torch.compile(optimizer.step, fullgraph=True)
for _ in range(12):
    net(torch.randn(2, 4)).sum().backward()
    update()
