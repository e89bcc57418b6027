import torch


def flip(values, bits):
    bits.bitwise_xor_(1)
    return values + 1


x = torch.randn(4)
torch.compile(flip, fullgraph=True)(x, x.view(torch.int32))
