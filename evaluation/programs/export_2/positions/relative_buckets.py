import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.bias = nn.Embedding(9, 2)

    def forward(self, scores):
        places = torch.arange(scores.size(-1))
        offsets = (places[None] - places[:, None]).clamp(-4, 4) + 4
        return scores + self.bias(offsets).permute(2, 0, 1)


time = Dim("time", max=128)
export(Net().eval(), (torch.randn(3, 2, 7, 7),), dynamic_shapes=({2: time, 3: time},))
