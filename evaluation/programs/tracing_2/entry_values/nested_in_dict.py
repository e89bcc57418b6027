import torch


def step(batch):
    return batch["tokens"].relu()


compiled = torch.compile(step, fullgraph=True)
out = compiled({"tokens": torch.nested.nested_tensor([torch.randn(2), torch.randn(3)])})
