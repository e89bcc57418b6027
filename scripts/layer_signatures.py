"""Writes torchdb/layers.toml, the parameters of torch's layers, from the installed torch."""

import inspect
from pathlib import Path

from torch import nn

TABLE = Path(__file__).resolve().parent.parent / "src/dynlint/torchdb/layers.toml"
HEADING = """\
# The parameters of each layer of torch.nn in order, with the defaults that are literals.
# Written by scripts/layer_signatures.py.

"""


def spell(parameter: inspect.Parameter) -> str:
    is_literal = parameter.default is None or type(parameter.default) in (bool, int, float, str)
    return f"{parameter.name}={parameter.default!r}" if is_literal else parameter.name


def signature(layer: type[nn.Module]) -> str:
    owner = nn.RNNBase if issubclass(layer, nn.RNNBase) else layer
    parameters = list(inspect.signature(owner.__init__).parameters.values())[1:]
    named = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    left_out = ("device", "dtype", "mode") if owner is nn.RNNBase else ("device", "dtype")
    return " ".join(spell(each) for each in named if each.name not in left_out)


def table() -> str:
    layers = {name: cls for name, cls in vars(nn).items() if inspect.isclass(cls)}
    rows = [
        f'{name} = "{text}"\n'
        for name, cls in sorted(layers.items())
        if issubclass(cls, nn.Module) and (text := signature(cls))
    ]
    return HEADING + "".join(rows)


if __name__ == "__main__":
    TABLE.write_text(table(), encoding="utf-8")
