from torch import nn
import torch

class Loud(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, kinds, args=(), kwargs=None):
        print(func)
        return super().__torch_function__(func, kinds, args, kwargs or {})


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.gain = nn.Parameter(torch.ones(8).as_subclass(Loud))

    def forward(self, x):
        return x * self.gain


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
