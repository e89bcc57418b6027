import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    with torch.backends.cuda.sdp_kernel(enable_flash=False):
        return F.scaled_dot_product_attention(x[None], x[None], x[None])


f(torch.randn(3, 4))
