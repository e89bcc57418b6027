import torch

prior = torch.distributions.Normal(torch.zeros(4), torch.ones(4))


@torch.compile(fullgraph=True)
def f(x):
    return prior.log_prob(x) + prior.sample()


f(torch.randn(3, 4))
