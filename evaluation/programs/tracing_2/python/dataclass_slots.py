import dataclasses
import torch

@dataclasses.dataclass(slots=True, kw_only=True)
class Out:
    logits: torch.Tensor


def step(x):
    return Out(logits=x + 1)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
