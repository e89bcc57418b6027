from torch import nn
import torch


def step(x, rnn):
    return x * rnn.hidden_size


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), nn.LSTM(2, 2))
