import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


def step(x):
    out = x.new_empty(2)
    dist.reduce_scatter_tensor(out, x)
    return out


torch.compile(step, fullgraph=True)(torch.randn(4))
