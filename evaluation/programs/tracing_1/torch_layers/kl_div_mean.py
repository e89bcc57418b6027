import torch
import torch.nn.functional as F


def step(x):
    return F.kl_div(x.log_softmax(1), x.softmax(1), reduction="mean")


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
