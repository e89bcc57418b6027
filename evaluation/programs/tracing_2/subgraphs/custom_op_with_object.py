import torch

@torch.library.custom_op("demo::scale", mutates_args=())
def scale(t: torch.Tensor, by: float) -> torch.Tensor:
    return t * by
@scale.register_fake
def _(t, by):
    return torch.empty_like(t)


def step(x):
    return scale(x, 2.0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
