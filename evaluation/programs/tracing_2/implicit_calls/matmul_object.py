import torch

class Rotation:
    def __matmul__(self, t):
        return t.flip(0)


def step(x):
    return Rotation() @ x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
