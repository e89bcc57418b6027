import abc
import torch

class Head(abc.ABC):
    @abc.abstractmethod
    def run(self, t): ...
class Plus(Head):
    def run(self, t):
        return t + 1


def step(x):
    return Plus().run(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
