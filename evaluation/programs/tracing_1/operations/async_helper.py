import torch

async def head(t):
    return t + 1


def step(x):
    job = head(x)
    try:
        job.send(None)
    except StopIteration as done:
        return done.value


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
