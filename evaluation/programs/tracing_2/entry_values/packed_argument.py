from torch import nn
import torch


def step(packed):
    return packed.data * 2


compiled = torch.compile(step, fullgraph=True)
out = compiled(nn.utils.rnn.pack_sequence([torch.randn(3), torch.randn(2)]))
