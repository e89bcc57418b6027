import torch
import torch.nn.functional as F

from torch.nn.attention.bias import causal_lower_right


@torch.compile(fullgraph=True)
def f(x):
    return F.scaled_dot_product_attention(x[None], x[None], x[None], causal_lower_right(3, 3))


f(torch.randn(3, 4))
