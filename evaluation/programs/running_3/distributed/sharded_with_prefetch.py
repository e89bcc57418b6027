import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(self, x):
        return x + self.layer(x).relu()


mesh = init_device_mesh("cpu", (2,))
first, second = Block(), Block()
for block in (first, second):
    block.compile(fullgraph=True, backend="aot_eager")
    fully_shard(block, mesh=mesh)
model = fully_shard(nn.Sequential(first, second), mesh=mesh)
first.set_modules_to_forward_prefetch([second])
second.set_modules_to_backward_prefetch([first])
second.set_reshard_after_backward(False)
for _ in range(2):
    model(torch.randn(2, 4)).sum().backward()
    second.reshard()
