import torch
import typing


def step(x):
    def head(t: torch.Tensor, gain: typing.Optional[float] = None) -> torch.Tensor:
        return t + 1
    return head(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
