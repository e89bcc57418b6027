"""The modes that torch is in: gradients, inference and autocast. compiled/settings.py sets them."""

from __future__ import annotations

from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.values import FALSE, TRUE
from dynlint.infer.eval.state.frame import Frame

GRADIENTS, INFERENCE, AUTOCAST = "gradients", "inference mode", "autocast"
ENTERED_INFERENCE, DEFAULT_DTYPE = "inference mode while traced", "default dtype"


def has_gradients(frame: Frame) -> bool | None:
    settings = frame.state.compilation.settings
    return None if GRADIENTS in settings.maybe else truth(settings.entries.get(GRADIENTS, TRUE))


def entered_inference_mode(frame: Frame) -> bool:
    """Whether compiled code has entered it itself, as opposed to being called under it."""
    return frame.state.compilation.settings.entries.get(ENTERED_INFERENCE) is TRUE


def may_autocast(frame: Frame) -> bool:
    return frame.state.compilation.settings.entries.get(AUTOCAST, FALSE) is not FALSE


def has_other_default_dtype(frame: Frame) -> bool:
    return DEFAULT_DTYPE in frame.state.compilation.settings.entries
