import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(12))

    def forward(self, x, depth):
        for layer in self.layers[:depth]:
            x = layer(x)
        return x


class Trainer:
    def __init__(self, model):
        self.model = torch.compile(model, fullgraph=True)
        self.depth = 1

    def fit(self):
        for _ in range(11):
            self.model(torch.randn(2, 4), self.depth).sum().backward()
            self.depth += 1


def main():
    Trainer(Net()).fit()


if __name__ == "__main__":
    main()
