import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("window", torch.hann_window(16))

    def forward(self, wave):
        return torch.stft(wave, 16, 4, window=self.window, return_complex=True).abs()


export(Net(), (torch.randn(2, 100),), dynamic_shapes=({1: Dim("samples")},))
