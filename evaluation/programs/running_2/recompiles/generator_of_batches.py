import torch


def batches():
    for n in range(2, 14):
        yield [torch.randn(3) for _ in range(n)]


fast = torch.compile(lambda xs: torch.cat(xs), fullgraph=True)
for xs in batches():
    fast(xs)
