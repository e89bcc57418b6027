import torch


def step(x, n):
    loss = x.square().mean()
    if n % 10 == 9:
        print(loss)
    return loss


step = torch.compile(step, fullgraph=True)
for n in range(12):
    step(torch.randn(3), n)
