import torch


@torch.compile(fullgraph=True)
def f(x):
    D = torch.distributions
    mixture = D.MixtureSameFamily(D.Categorical(logits=x), D.Normal(x, x.exp()))
    return mixture.log_prob(x[:, 0])


f(torch.randn(3, 4))
