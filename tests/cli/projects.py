import json
from pathlib import Path
from typing import NamedTuple

MODEL = """import torch


class Net(torch.nn.Module):
    def forward(self, x):
        if x.sum() > 0:
            return x.relu().T
        return x
"""
CLEAN = MODEL.replace("x.sum() > 0", "self.training")
CALLER = """import torch
from ops import gate


class Net(torch.nn.Module):
    def forward(self, x):
        return gate(x)
"""
HELPER = "def gate(x):\n    if x.sum() > 0:\n        return x.T\n    return x\n"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def places(self) -> list[str]:
        """From JSON output: "file:row code" for each finding."""
        return [
            f"{Path(item['filename']).name}:{item['location']['row']} {item['code']}"
            for item in json.loads(self.out)
        ]


def write(name: str, content: str) -> Path:
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path
