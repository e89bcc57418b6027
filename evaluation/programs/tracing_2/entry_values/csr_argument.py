import torch


def step(x, graph):
    return graph @ x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8), torch.eye(4).to_sparse_csr())
