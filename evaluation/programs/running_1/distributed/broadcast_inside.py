import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


def shared(x):
    dist.broadcast(x, src=0)
    return x + 1


torch.compile(shared, fullgraph=True)(torch.randn(3))
