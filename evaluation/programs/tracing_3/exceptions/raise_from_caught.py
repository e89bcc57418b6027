import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        try:
            {}["a"]
        except KeyError as error:
            raise ValueError("absent") from error
    except ValueError as error:
        return x + isinstance(error.__cause__, KeyError)


f(torch.randn(3, 4))
