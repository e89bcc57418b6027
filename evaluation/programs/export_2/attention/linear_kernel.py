import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(8, 24)

    def forward(self, x):
        q, k, v = self.project(x).chunk(3, dim=-1)
        q, k = F.elu(q) + 1, F.elu(k) + 1
        context = torch.einsum("bnd,bne->bde", k, v)
        scale = 1 / torch.einsum("bnd,bd->bn", q, k.sum(1))
        return torch.einsum("bnd,bde,bn->bne", q, context, scale)


export(Net().eval(), (torch.randn(2, 11, 8),), dynamic_shapes=({0: Dim.AUTO, 1: Dim.AUTO},))
