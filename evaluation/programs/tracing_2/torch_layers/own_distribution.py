import torch

class Shifted(torch.distributions.Normal):
    def sample(self):
        return self.loc + 1


def step(x):
    return Shifted(x, 1.0).sample()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
