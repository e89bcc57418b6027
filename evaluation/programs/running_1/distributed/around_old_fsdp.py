import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.fsdp import FullyShardedDataParallel
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
model = FullyShardedDataParallel(
    nn.Linear(4, 4), device_id=torch.device("cpu"), use_orig_params=True
)
torch.compile(model, fullgraph=True)(torch.randn(3, 4))
