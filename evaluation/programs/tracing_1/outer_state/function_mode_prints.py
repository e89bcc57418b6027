import torch

class Loud(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, func, kinds, args=(), kwargs=None):
        print(func)
        return func(*args, **(kwargs or {}))


def step(x):
    return x.sin()


compiled = torch.compile(step, fullgraph=True)
x = torch.randn(4)
with Loud():
    out = compiled(x)
