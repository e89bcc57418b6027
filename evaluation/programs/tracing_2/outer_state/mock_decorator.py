import torch
import torch.nn.functional as F
import unittest
import unittest.mock


def step(x):
    return F.silu(x)


compiled = torch.compile(step, fullgraph=True)
@unittest.mock.patch("torch.nn.functional.silu", lambda t: print(t) or t)
def main():
    return compiled(torch.randn(4))
main()
