import torch

torch.compile(
    lambda x: x + 1,
    backend="inductor",
    mode="default",
    options={"max_autotune": False},
    fullgraph=True,
)(torch.randn(2))
