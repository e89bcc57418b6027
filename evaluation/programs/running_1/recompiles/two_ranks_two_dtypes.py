import torch

fast = torch.compile(lambda x: x.abs().sum(), fullgraph=True)
for _ in range(4):
    for dtype in (torch.float32, torch.float64):
        for shape in ((3,), (3, 4)):
            fast(torch.ones(shape, dtype=dtype))
