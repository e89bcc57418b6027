import torch


def step(x):
    def act(t):
        return t.relu()
    act.__name__ = "relu"
    return act(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
