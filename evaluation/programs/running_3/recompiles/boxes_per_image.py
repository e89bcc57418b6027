import torch


def loss(boxes):
    return sum(each.abs().mean() for each in boxes)


loss = torch.compile(loss, fullgraph=True)
for count in range(1, 13):
    loss([torch.randn(3, 4) for _ in range(count)])
