import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, flow):
        _, _, h, w = x.shape
        ys, xs = torch.meshgrid(torch.arange(h), torch.arange(w), indexing="ij")
        across = 2 * (xs + flow[:, 0]) / (w - 1) - 1
        down = 2 * (ys + flow[:, 1]) / (h - 1) - 1
        return F.grid_sample(x, torch.stack([across, down], -1), align_corners=True)


axes = {2: Dim("h"), 3: Dim("w")}
export(Net(), (torch.randn(2, 3, 8, 10), torch.randn(2, 2, 8, 10)), dynamic_shapes=(axes, axes))
