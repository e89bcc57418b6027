import torch

torch.compile(
    lambda x: x + 1, backend="inductor", options={"epilogue_fusion": False}, fullgraph=True
)(torch.randn(2))
