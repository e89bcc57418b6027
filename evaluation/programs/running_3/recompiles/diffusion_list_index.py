import torch

alphas = [1 - n / 40 for n in range(30)]


def denoise(x, t):
    return x * alphas[t]


denoise = torch.compile(denoise, fullgraph=True)
x = torch.randn(2, 4)
for t in reversed(range(30)):
    x = denoise(x, t)
