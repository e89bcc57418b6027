import torch
import torch.nn.functional as F


def padded(x):
    extra = -x.shape[1] % 4
    if extra:
        x = F.pad(x, (0, extra))
    return x.sum(1)


fast = torch.compile(padded, fullgraph=True)
for width in range(5, 40):
    fast(torch.randn(2, width))
