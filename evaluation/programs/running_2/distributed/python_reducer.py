import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
torch._dynamo.config.optimize_ddp = "python_reducer"
torch.compile(DistributedDataParallel(nn.Linear(4, 2)), fullgraph=True)(torch.randn(3, 4))
