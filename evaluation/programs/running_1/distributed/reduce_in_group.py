import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
group = dist.new_group([0, 1])


def mean(x):
    dist.all_reduce(x, op=dist.ReduceOp.AVG, group=group)
    return x * (dist.get_rank(group) + 1)


torch.compile(mean, fullgraph=True)(torch.randn(3))
