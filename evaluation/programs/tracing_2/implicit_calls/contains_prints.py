import torch

class Names:
    def __contains__(self, name):
        print(name)
        return True
NAMES = Names()


def step(x):
    return x + 1 if "a" in NAMES else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
