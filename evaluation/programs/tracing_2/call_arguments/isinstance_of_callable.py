import collections
import torch


def step(x, act):
    return act(x) if isinstance(act, collections.abc.Callable) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), torch.relu)
