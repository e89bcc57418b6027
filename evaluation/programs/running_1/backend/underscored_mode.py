import torch

torch.compile(lambda x: x + 1, backend="inductor", mode="reduce_overhead", fullgraph=True)(
    torch.randn(2)
)
