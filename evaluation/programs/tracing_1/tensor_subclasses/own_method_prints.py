import torch

class Image(torch.Tensor):
    def describe(self):
        print(self.shape)


def step(x):
    x.describe()
    return x * 2


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4).as_subclass(Image))
