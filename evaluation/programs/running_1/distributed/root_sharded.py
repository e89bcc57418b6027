import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
model = nn.Sequential(nn.Linear(4, 4), nn.ReLU())
fully_shard(model, mesh=init_device_mesh("cpu", (2,)))
torch.compile(model, fullgraph=True)(torch.randn(3, 4)).sum().backward()
