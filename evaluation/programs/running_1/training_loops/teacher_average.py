import copy

import torch
from torch import nn

student = nn.Linear(4, 4)
teacher = copy.deepcopy(student)


@torch.compile(fullgraph=True)
def follow():
    with torch.no_grad():
        for t, s in zip(teacher.parameters(), student.parameters()):
            t.lerp_(s, 0.01)


for _ in range(12):
    follow()
