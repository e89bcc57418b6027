import torch


def pool(video):
    return torch.stack([frame.mean() for frame in video.unbind(1)])


fast = torch.compile(pool, fullgraph=True)
for frames in range(2, 14):
    fast(torch.randn(2, frames, 4))
