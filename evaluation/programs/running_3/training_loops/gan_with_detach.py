import torch
from torch import nn

generator, critic = nn.Linear(4, 4), nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 1))
g_opt, d_opt = torch.optim.Adam(generator.parameters()), torch.optim.Adam(critic.parameters())
generator, critic = torch.compile(generator, fullgraph=True), torch.compile(critic, fullgraph=True)
for _ in range(3):
    fake = generator(torch.randn(2, 4))
    d_opt.zero_grad()
    (critic(fake.detach()).mean() - critic(torch.randn(2, 4)).mean()).backward()
    d_opt.step()
    g_opt.zero_grad()
    (-critic(fake).mean()).backward()
    g_opt.step()
