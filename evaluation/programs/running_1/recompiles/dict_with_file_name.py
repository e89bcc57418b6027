import torch


def embed(batch):
    return batch["image"].flatten(1).sum(1)


fast = torch.compile(embed, fullgraph=True)
for i in range(20):
    fast({"image": torch.randn(2, 3, 4), "path": f"img_{i}.png"})
