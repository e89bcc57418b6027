import torch


@torch.compile(fullgraph=True)
def f(x):
    D = torch.distributions
    squashed = D.TransformedDistribution(D.Normal(x, x.exp()), [D.TanhTransform(cache_size=1)])
    action = squashed.rsample()
    return squashed.log_prob(action)


f(torch.randn(3, 4))
