import torch

class Temp:
    def __del__(self):
        print("gone")


def step(x):
    Temp()
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
