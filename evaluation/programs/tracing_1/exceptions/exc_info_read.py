import sys
import torch


def step(x):
    try:
        raise ValueError("odd")
    except ValueError:
        kind = sys.exc_info()[0]
    return x + len(kind.__name__)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
