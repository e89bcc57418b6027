import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
model = DistributedDataParallel(nn.Linear(4, 2))
torch.compile(lambda x: model(x).square().mean(), fullgraph=True)(torch.randn(3, 4))
