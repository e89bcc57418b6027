import dataclasses
import torch

@dataclasses.dataclass
class Scale:
    by: float


def step(x, spec):
    match spec:
        case Scale(by=by):
            return x * by
    return x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), Scale(2.0))
