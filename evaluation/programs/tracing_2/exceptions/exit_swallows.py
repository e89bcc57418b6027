import torch

class Quiet:
    def __enter__(self):
        return self
    def __exit__(self, *error):
        return True


def step(x):
    with Quiet():
        x = x.view(5, -1)
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
