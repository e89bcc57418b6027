import torch


def total(losses):
    return sum(v.mean() for v in losses.values())


fast = torch.compile(total, fullgraph=True)
terms = {}
for i in range(11):
    terms[f"aux{i}"] = torch.randn(3)
    fast(terms)
