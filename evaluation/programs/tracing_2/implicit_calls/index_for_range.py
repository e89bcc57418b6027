import torch

class Count:
    def __index__(self):
        print("count")
        return 2


def step(x):
    for _ in range(Count()):
        x = x + 1
    return x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
