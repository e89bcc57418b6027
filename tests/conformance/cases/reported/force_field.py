"""A potential differentiates its energy by its positions."""

import torch
from torch import nn


def forces(energy, positions):
    (slope,) = torch.autograd.grad([energy.sum()], [positions], create_graph=True)
    return -slope


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.potential = nn.Sequential(nn.Linear(3, 4), nn.SiLU(), nn.Linear(4, 1))

    def forward(self, positions):
        positions = positions.detach().requires_grad_()
        energy = self.potential(positions)
        return energy, forces(energy, positions)


def inputs():
    return (torch.randn(5, 3),)
