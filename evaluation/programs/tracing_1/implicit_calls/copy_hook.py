import copy
import torch

class State:
    def __copy__(self):
        print("copy")
        return State()
STATE = State()


def step(x):
    copy.copy(STATE)
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
