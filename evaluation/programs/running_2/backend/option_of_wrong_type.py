import torch

torch.compile(lambda x: x + 1, backend="inductor", options={"max_autotune": "yes"}, fullgraph=True)(
    torch.randn(2)
)
