import torch

class Options:
    gain = 2
@torch.compiler.assume_constant_result
def gain_of(options):
    return options.gain


def step(x):
    return x * gain_of(Options())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
