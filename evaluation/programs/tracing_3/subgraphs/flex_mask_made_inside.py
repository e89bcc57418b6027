import torch

from torch.nn.attention.flex_attention import create_block_mask, flex_attention


@torch.compile(fullgraph=True)
def f(x):
    mask = create_block_mask(lambda b, h, q, k: q >= k, None, None, 128, 128, device="cpu")
    return flex_attention(x, x, x, block_mask=mask)


f(torch.randn(1, 1, 128, 16))
