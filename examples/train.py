"""Trains the classifier on random tokens."""

import argparse

import torch
import torch.nn.functional as F
from classifier import Classifier

parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=16)
parser.add_argument("--normalize", action="store_true")
args = parser.parse_args()

torch.manual_seed(0)
model = torch.compile(Classifier(args.width, args.normalize))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(20):
    tokens = torch.randint(100, (8, 12))
    loss = F.cross_entropy(model(tokens), tokens[:, 0] % 2)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.4f}")
