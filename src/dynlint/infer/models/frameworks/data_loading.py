"""Data loaders. A batch is tensors of unknown sizes, or plain containers of them."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import INT, Arguments, Unknown, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel, modelled_object

MODEL = LibraryModel()
LOADER = "torch.utils.data.DataLoader"
_LOADERS = (
    LOADER,
    "torch.utils.data.dataloader.DataLoader",
    "torchdata.stateful_dataloader.StatefulDataLoader",
)


def batch(frame: Frame, node: ast.AST) -> Value:
    return Unknown(Why.INPUT, frame.origin(node), "the batch", "input")


@MODEL.on(*_LOADERS)
def _loader(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    if frame.is_traced:
        return None
    made = modelled_object(frame, LOADER, node, dataset=given.at(0, "dataset"))
    made.is_exact_class = False
    return made


@MODEL.on(*[f"{each}().__iter__" for each in _LOADERS])
def _batches(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.sequence("iterator", (), batch(frame, node))


@MODEL.on(*[f"{each}().__len__" for each in _LOADERS])
def _length(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return INT
