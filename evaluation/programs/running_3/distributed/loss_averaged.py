import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


def mean_loss(x):
    loss = x.square().mean()
    dist.all_reduce(loss)
    return loss / dist.get_world_size()


torch.compile(mean_loss, fullgraph=True)(torch.randn(4))
