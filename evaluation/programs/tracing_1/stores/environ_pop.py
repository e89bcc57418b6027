import os
import torch

os.environ["MODEL_STAGE"] = "a"


def step(x):
    os.environ.pop("MODEL_STAGE")
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
