import torch


class Node:
    pass


@torch.compile(fullgraph=True)
def f(x):
    parent, child = Node(), Node()
    parent.child, child.parent, child.value = child, parent, x + 1
    return parent


f(torch.randn(3, 4))
