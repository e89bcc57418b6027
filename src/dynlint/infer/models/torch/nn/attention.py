"""torch's attention and Transformer layers, which are Python that looks at its masks."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import NONE, Arguments, Instance, Method, Tensor, Value
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel()
_Place = tuple[int, str]
_MASK_PAIRS: dict[str, list[tuple[_Place, _Place]]] = {
    "MultiheadAttention": [((5, "attn_mask"), (3, "key_padding_mask"))],
    "TransformerEncoderLayer": [((1, "src_mask"), (2, "src_key_padding_mask"))],
    "TransformerEncoder": [((1, "mask"), (2, "src_key_padding_mask"))],
    "TransformerDecoderLayer": [
        ((2, "tgt_mask"), (4, "tgt_key_padding_mask")),
        ((3, "memory_mask"), (5, "memory_key_padding_mask")),
    ],
    "Transformer": [
        ((2, "src_mask"), (5, "src_key_padding_mask")),
        ((3, "tgt_mask"), (6, "tgt_key_padding_mask")),
        ((4, "memory_mask"), (7, "memory_key_padding_mask")),
    ],
}
"""The position and keyword of each attention mask, and of the padding mask that is added to it."""
_MASK_PAIRS["TransformerDecoder"] = _MASK_PAIRS["TransformerDecoderLayer"]
_STACKS = ("Transformer", "TransformerEncoder", "TransformerDecoder")
_PARTS = {
    "self_attn": "MultiheadAttention",
    "multihead_attn": "MultiheadAttention",
    "linear1": "Linear",
    "linear2": "Linear",
    "activation": "ReLU",
    **{f"norm{n}": "LayerNorm" for n in (1, 2, 3)},
    **{f"dropout{n}": "Dropout" for n in ("", 1, 2, 3)},
}
STEPS = ("_sa_block", "_mha_block", "_ff_block")


def check_masks(frame: Frame, layer: Instance, given: Arguments, node: ast.AST) -> None:
    """A pair of masks of different dtypes makes the layer warn, which Dynamo can't trace."""
    name = layer.external.removeprefix("torch.nn.")
    for places in _MASK_PAIRS.get(name, ()):
        mask, padding = (given.get(*each) or NONE for each in places)
        is_hinted = any(key.endswith("is_causal") for key in given.keywords)
        if name in _STACKS and places[0][1] != "memory_mask" and not is_hinted:
            frame.leave_gap(node, "call", mask)  # a rule hears of one that is known to be a tensor
        if mask is NONE or padding is NONE:
            continue
        dtypes = {each.dtype if type(each) is Tensor else "" for each in (mask, padding)}
        if dtypes == {"bool", "float"}:
            support.check_form(frame, "torch.nn layer", "mixed-masks", node, "call")
        elif "" in dtypes and "float" in dtypes:
            frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))


def attribute(frame: Frame, layer: Instance, name: str, node: ast.AST) -> Value | None:
    """The parts and steps that a subclass's own `forward` is written with."""
    if layer.external == "torch.nn.MultiheadAttention":
        part = "Linear" if name == "out_proj" else ""
    elif layer.external.startswith("torch.nn.Transformer") and layer.external.endswith("Layer"):
        if name in STEPS:
            return Method(layer, name)
        part = _PARTS.get(name, "")
    else:
        return None
    return Instance(None, f"torch.nn.{part}", layer.origin, True) if part else None


@MODEL.on("torch.nn.Transformer.generate_square_subsequent_mask")
def _causal_mask(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Tensor(frame.origin(node), "float", 2)
