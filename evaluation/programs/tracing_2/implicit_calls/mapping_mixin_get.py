import collections
import torch

class Table(collections.abc.Mapping):
    def __getitem__(self, key):
        return 2
    def __iter__(self):
        return iter(["a"])
    def __len__(self):
        return 1
TABLE = Table()


def step(x):
    return x * TABLE.get("a") * len(dict(**TABLE))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
