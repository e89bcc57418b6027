import torch


def step(batch):
    return batch["image"].relu()


step = torch.compile(step, fullgraph=True)
for n in range(20):
    step({"image": torch.randn(3), "path": f"{n}.png"})
