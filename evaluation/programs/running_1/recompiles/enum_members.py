import enum

import torch

Task = enum.Enum("Task", "A B C D E F G H I J")
fast = torch.compile(lambda x, task: x * task.value, fullgraph=True)
for task in Task:
    fast(torch.randn(4), task)
