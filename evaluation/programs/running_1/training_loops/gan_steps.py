import torch
from torch import nn

maker, critic = (
    nn.Sequential(nn.Linear(2, 4), nn.Tanh()),
    nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 1)),
)
fast = torch.compile(maker, fullgraph=True)
for_maker, for_critic = torch.optim.Adam(maker.parameters()), torch.optim.Adam(critic.parameters())
for _ in range(4):
    fake = fast(torch.randn(3, 2))
    for_critic.zero_grad()
    (critic(fake.detach()).mean() - critic(torch.randn(3, 4)).mean()).backward()
    for_critic.step()
    for_maker.zero_grad()
    (-critic(fake).mean()).backward()
    for_maker.step()
