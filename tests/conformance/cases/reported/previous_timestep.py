"""A scheduler falls back on its final rate when a timestep tensor is negative."""

import torch
from torch import nn


class Schedule:
    def __init__(self, steps):
        self.signal = torch.linspace(0.99, 0.1, steps)
        self.final = torch.tensor(1.0)

    def step(self, noise, timestep, sample):
        previous = timestep - 2
        signal = self.signal[previous] if previous >= 0 else self.final
        return signal.sqrt() * sample + (1 - signal).sqrt() * noise


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.schedule = Schedule(8)

    def forward(self, x):
        for timestep in torch.arange(4, 0, -2):
            x = self.schedule.step(self.proj(x), timestep, x)
        return x


def inputs():
    return (torch.randn(2, 4),)
