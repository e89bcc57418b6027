import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + x.storage_offset() + x.element_size() + x.untyped_storage().size()


f(torch.randn(3, 4))
