"""python train.py finishes:rescale"""

import sys

import torch
from model import Encoder

if __name__ == "__main__":
    compiled = torch.compile(Encoder(sys.argv[1]), backend="eager")
    print("output", tuple(compiled(torch.ones(2, 4)).shape))
