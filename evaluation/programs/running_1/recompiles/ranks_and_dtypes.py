import torch

fast = torch.compile(lambda x: x.abs().sum(), fullgraph=True)
for dtype in (torch.float32, torch.float64, torch.bfloat16):
    for shape in ((3,), (3, 4), (3, 4, 5)):
        fast(torch.ones(shape, dtype=dtype))
