import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, q, k, v):
        return F.scaled_dot_product_attention(q, k, v)


inputs = (torch.randn(2, 3, 5, 4), torch.randn(2, 3, 9, 4), torch.randn(2, 3, 9, 4))
export(Net(), inputs, dynamic_shapes=({2: Dim("q")}, {2: Dim("k")}, {2: Dim("v")}))
