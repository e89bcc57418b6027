import torch


def step(x, options):
    try:
        gain = options["gain"]
    except KeyError:
        gain = 1.0
    return x * gain


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), {})
