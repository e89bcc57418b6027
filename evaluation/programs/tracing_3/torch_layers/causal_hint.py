import torch
from torch import nn

layer = nn.TransformerDecoder(nn.TransformerDecoderLayer(4, 2, 8, batch_first=True), 1)


@torch.compile(fullgraph=True)
def f(x):
    mask = nn.Transformer.generate_square_subsequent_mask(3)
    return layer(x[None], x[None], tgt_mask=mask)


f(torch.randn(3, 4))
