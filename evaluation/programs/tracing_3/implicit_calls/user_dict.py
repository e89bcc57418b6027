import collections

import torch


class Batch(collections.UserDict):
    def to(self, dtype):
        self.data = {k: v.to(dtype) for k, v in self.data.items()}
        return self


@torch.compile(fullgraph=True)
def f(x):
    return Batch(x=x).to(torch.double)["x"]


f(torch.randn(3, 4))
