import torch


def step(x, text):
    try:
        gain = float(text)
    except ValueError:
        gain = 1.0
    return x * gain


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), "high")
