import torch


class Scales:
    def __getitem__(self, index):
        if index > 2:
            raise IndexError
        return index + 1


scales = Scales()


@torch.compile(fullgraph=True)
def f(x):
    a, *rest = scales
    return x * a * sum(rest)


f(torch.randn(3, 4))
