import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.distributions.Categorical(logits=x)


f(torch.randn(3, 4))
