import torch


def step(x):
    base = torch.distributions.Normal(x, 1.0)
    return torch.distributions.TransformedDistribution(base, [torch.distributions.TanhTransform()]).rsample()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
