import torch

class Loud(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, kinds, args=(), kwargs=None):
        print(func)
        return super().__torch_function__(func, kinds, args, kwargs or {})


def step(x):
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.stack([torch.ones(2).as_subclass(Loud)]))
