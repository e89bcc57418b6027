import torch


def loss(boxes):
    return boxes.abs().mean((1, 2)).sum()


loss = torch.compile(loss, fullgraph=True)
for count in range(1, 13):
    loss(torch.stack([torch.randn(3, 4) for _ in range(count)]))
