import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


def step(x):
    if dist.get_world_size() > 1:
        dist.all_reduce(x)
    return x + 1


torch.compile(step, fullgraph=True)(torch.randn(2))
