import torch

from torch.nn.attention.flex_attention import flex_attention


@torch.compile(fullgraph=True)
def f(x):
    return flex_attention(x, x, x, score_mod=lambda s, b, h, q, k: s + max(1, 2) * (q - k))


f(torch.randn(1, 1, 128, 16))
