import torch


def step(x):
    try:
        raise OSError(2, "gone")
    except OSError as error:
        return x * error.errno


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
