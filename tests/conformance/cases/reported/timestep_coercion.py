"""A denoiser accepts its timestep as a number or a tensor, and tests only its rank."""

import math

import torch
from torch import nn


def as_batch(timestep, like):
    if not torch.is_tensor(timestep):
        timestep = torch.tensor([timestep], device=like.device)
    elif len(timestep.shape) == 0:
        timestep = timestep[None]
    return timestep.expand(like.shape[0])


def embed(timesteps, width):
    half = width // 2
    rates = torch.exp(-math.log(100) * torch.arange(half) / half)
    angles = timesteps[:, None].float() * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x, timestep):
        return self.proj(x + embed(as_batch(timestep, x), 4))


def inputs():
    return torch.randn(2, 4), torch.tensor(7)
