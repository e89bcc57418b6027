import torch
import torch.nn.functional as F

from torch.nn.attention import SDPBackend, sdpa_kernel


@torch.compile(fullgraph=True)
def f(x):
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.MATH], set_priority=True):
        return F.scaled_dot_product_attention(x[None], x[None], x[None])


f(torch.randn(3, 4))
