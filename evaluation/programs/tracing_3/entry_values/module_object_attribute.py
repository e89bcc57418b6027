import logging
import threading

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.backend, self.lock, self.log = torch.special, threading.Lock(), logging.getLogger()

    def forward(self, x):
        return self.backend.erf(x)


torch.compile(Net(), fullgraph=True)(torch.randn(4))
