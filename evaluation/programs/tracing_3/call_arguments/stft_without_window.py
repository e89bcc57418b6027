import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.stft(x.flatten().repeat(8), 16, return_complex=True).abs()


f(torch.randn(3, 4))
