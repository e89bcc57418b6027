import torch

class Stack:
    def __reversed__(self):
        print("back")
        return iter([1, 2])


def step(x):
    return x * sum(reversed(Stack()))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
