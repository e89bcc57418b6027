import numpy as np
import torch

fast = torch.compile(lambda x, w: x.clamp(min=w), fullgraph=True)
for w in np.linspace(0, 1, 12).tolist():
    fast(torch.randn(2), w)
