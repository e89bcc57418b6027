import contextlib
import torch
import torch.utils._python_dispatch

class Count(torch.utils._python_dispatch.TorchDispatchMode):
    def __torch_dispatch__(self, func, kinds, args=(), kwargs=None):
        return func(*args, **(kwargs or {}))


def step(x):
    return x.sin()


compiled = torch.compile(step, fullgraph=True)
with contextlib.ExitStack() as stack:
    stack.enter_context(Count())
    out = compiled(torch.randn(4))
