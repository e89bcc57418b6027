import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.GELU(), nn.Linear(4, 1))
fast = torch.compile(net, fullgraph=True)
optimizer = torch.optim.AdamW(net.parameters(), lr=1e-3)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 20)
scaler = torch.amp.GradScaler("cpu")
for step in range(20):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        loss = fast(torch.randn(3, 4)).mean() / 2
    scaler.scale(loss).backward()
    if step % 2:
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        schedule.step()
