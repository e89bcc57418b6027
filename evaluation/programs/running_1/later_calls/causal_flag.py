import torch
import torch.nn.functional as F


def attend(q):
    return F.scaled_dot_product_attention(q, q, q, is_causal=q.shape[2] > 1)


fast = torch.compile(attend, fullgraph=True)
fast(torch.randn(1, 2, 4, 8))
fast(torch.randn(1, 2, 6, 8))
