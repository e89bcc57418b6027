import torch

class Cache:
    @property
    def keys(self):
        return 1
    @keys.deleter
    def keys(self):
        print("dropped")
CACHE = Cache()


def step(x):
    del CACHE.keys
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
