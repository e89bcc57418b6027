from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 8), 1)

    def forward(self, x):
        mask = nn.Transformer.generate_square_subsequent_mask(4)
        return self.decoder(x, x, tgt_mask=mask, tgt_is_causal=True)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
