import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


def step(x):
    if dist.get_rank() == 0:
        dist.barrier()
    return x + 1


torch.compile(step, fullgraph=True)(torch.randn(2))
