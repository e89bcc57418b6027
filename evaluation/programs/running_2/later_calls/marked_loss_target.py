import torch
import torch.nn.functional as F

x = torch.randn(5, 4)
torch._dynamo.mark_dynamic(x, 0)
torch.compile(lambda a, y: F.cross_entropy(a, y), fullgraph=True)(
    x, torch.zeros(5, dtype=torch.long)
)
