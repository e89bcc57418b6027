import torch

torch.compile(lambda x: sum(x[i] for i in range(x.shape[0])), dynamic=True, fullgraph=True)(
    torch.randn(3, 4)
)
