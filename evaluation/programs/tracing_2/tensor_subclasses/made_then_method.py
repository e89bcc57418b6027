import torch

class Image(torch.Tensor):
    def twice(self):
        return self * 2


def step(x):
    return (x + 1).as_subclass(Image).twice()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
