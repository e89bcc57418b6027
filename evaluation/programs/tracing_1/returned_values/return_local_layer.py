from torch import nn
import torch


def step(x):
    return x + 1, nn.ReLU()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
