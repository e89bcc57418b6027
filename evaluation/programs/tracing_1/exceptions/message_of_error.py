import torch


def step(x):
    try:
        raise ValueError("odd")
    except ValueError as error:
        return x + len(str(error))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
