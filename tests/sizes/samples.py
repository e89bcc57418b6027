"""Expressions on an input `x` of shape (b, c, h, w), of which all but `c` vary."""

import textwrap

EXAMPLE, OTHER = (6, 4, 16, 12), (9, 4, 26, 20)
_PROGRAM = """\
import copy, fractions, math, numbers, random
import einops, einops.layers.torch
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

CACHE = {{12: 1, 20: 2, "12": 1, "20": 2}}

class Model(nn.Module):
    def __init__(self):
        super().__init__()
{layers}
    def forward(self, x):
        b, c, h, w = x.shape
        image, row, tokens = x[0], x[0, 0, 0], x.flatten(2).transpose(1, 2)
{body}

SHAPES = {{"x": dict.fromkeys((0, 2, 3), torch.export.Dim.AUTO)}}

if __name__ == "__main__":
    x = torch.rand{example}
    {site}
"""
SITES = {
    "export": "torch.export.export(Model(), (x,), dynamic_shapes=SHAPES)",
    "strict-export": "torch.export.export(Model(), (x,), dynamic_shapes=SHAPES, strict=True)",
    "onnx": "torch.onnx.export(Model(), (x,), dynamic_shapes=SHAPES, dynamo=True)",
    "dynamo": "torch._dynamo.mark_dynamic(x, [0, 2, 3]); "
    "torch.compile(Model(), backend='eager')(x)",
}


def program(body: str, layers: str = "", tracer: str = "export") -> str:
    parts = {"layers": textwrap.indent(layers, " " * 8), "body": textwrap.indent(body, " " * 8)}
    return _PROGRAM.format(**parts, example=EXAMPLE, site=SITES[tracer])


def model(source: str):
    namespace = {"__name__": "sample"}
    exec(source, namespace)
    return namespace["Model"]().eval(), namespace["SHAPES"]


PINS = {
    "len": "x * len(x)",
    "rows": "sum([each.sum() for each in x])",
    "listed": "x * sum(row.long().tolist())",
    "range": "x * sum(range(w))",
    "count": "torch.stack([x] * b)",
    "pieces": "x.unbind(0)[0]",
    "position": "x * list(range(99))[w]",
    "steps": "self.recurrent(x[:, None, :, 0, 0])[0]",
    "layer": "self.linear(x)",
    "broadcast": "x + torch.ones(12)",
    "viewed": "row.view(3, 4)",
    "checked": "assert w == 12\nx",
    "branch": "x * (2 if w > 15 else 3)",
    "among": "assert w in (12, 20)\nx",
    "int": "x * int(w)",
    "truncated": "x * int(w * 0.5)",
    "rounded": "x * math.ceil(w / 5)",
    "float": "x * float(w)",
    "root": "x * math.sqrt(w)",
    "curve": "x * math.tanh(w)",
    "power": "x * math.pow(w, 2)",
    "math": "x * math.log(w)",
    "numpy": "x * np.sqrt(w)",
    "numpy-objects": "x * np.prod(x.shape)",
    "numpy-rounding": "x * np.ceil(w / 3)",
    "array": "x * torch.from_numpy(np.zeros((h, w)))",
    "constant": "F.one_hot(x.long(), w)",
    "flag": "x.sum(1, keepdim=w > 1)",
    "key": "x * CACHE[w]",
    "text": 'x * CACHE[f"{w}"]',
    "type": "assert isinstance(w, numbers.Number)\nx",
    "window": "F.avg_pool2d(x, x.shape[2:])",
    "pooled": "F.adaptive_avg_pool1d(image, w // 2)",
    "max-pool1d": "F.max_pool1d(image, 2)",
    "steps-of-range": "x * torch.linspace(0, 1, w)",
    "scale": "F.interpolate(x, scale_factor=24 / w)",
    "length": "torch.istft(torch.stft(row, 4, return_complex=True), 4, length=w)",
    "data": "x * torch.FloatTensor([h, w])[0]",
    "new-data": "x * x.new_tensor([h, w])[0]",
    "fraction": "x * float(w * fractions.Fraction(1, 2))",
    "copied": "x.view(copy.deepcopy(list(x.shape)))",
    "adaptive": "F.adaptive_avg_pool2d(x, 2)",
    "round": "x[..., : round(w * 0.75)]",
    "shift": "torch.roll(x, w // 2, 3)",
    "chunked": "left, right = x.chunk(2, 3)\nleft + right",
    "numel": "x * x.shape.numel()",
}
"""For each kind in sizes.toml, statements and then what is returned."""
UNDER_COMPILE = ("refused", "real", "formatted", "lowered", "rate")
"""The kinds that only a program's own calls meet. evaluation/programs has samples."""
OF_A_SITE = (
    "example",
    "unshaped",
    "one",
    "sliced",
    "indexed",
    "divided",
    "matched",
    "asserted",
    "outside",
    "last-window",
)
"""The kinds that hang on an export's example and its ranges. test_ranges.py has their samples."""
LAYERS = """\
self.recurrent, self.linear = nn.GRU(4, 3), nn.Linear(12, 3)
self.heads = nn.ModuleDict({"of12": nn.ReLU(), "of20": nn.Tanh()})
self.linear.weight.fast = None"""
HARMLESS = (
    "x * w**0.5 * abs(w - 30) * max(w, 15) * math.prod(x.shape) * x.numel()",
    "x[..., : math.trunc(w * 0.75)] * int(c * 0.5) * len(image) * math.sqrt(tokens.shape[-1])",
    "assert h <= 512\nx * (2 if b > 1 else 3)",
    "F.adaptive_avg_pool2d(x, (h // 2, w // 2)).chunk(2, 3)[0] * torch.tensor(w)",
    "sum([each.sum() for each in image.unbind(0)]) * F.pad(x, (0, -w % 8))",
)


def pin_program(sample: str, tracer: str) -> str:
    *steps, last = sample.split("\n")
    return program("\n".join([*steps, f"return {last}"]), LAYERS, tracer)
