import numpy as np
import torch

fast = torch.compile(lambda x: x / np.sqrt(x.shape[0]), fullgraph=True)
for rows in range(2, 14):
    fast(torch.randn(rows, 2))
