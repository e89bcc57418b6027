import torch

class Log:
    def __setattr__(self, name, value):
        print(name)
LOG = Log()


def step(x):
    LOG.last = 1
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
