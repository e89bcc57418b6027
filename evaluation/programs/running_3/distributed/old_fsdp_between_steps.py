import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.fsdp import FullyShardedDataParallel, StateDictType
from torch.testing._internal.distributed.fake_pg import FakeStore

dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(self, x):
        return self.layer(x)


net = torch.compile(Net(), fullgraph=True)
model = FullyShardedDataParallel(net, device_id=torch.device("cpu"), use_orig_params=True)
FullyShardedDataParallel.set_state_dict_type(model, StateDictType.FULL_STATE_DICT)
for _ in range(2):
    model(torch.randn(3, 4)).sum().backward()
    model.clip_grad_norm_(1.0)
    with FullyShardedDataParallel.summon_full_params(model):
        pass
