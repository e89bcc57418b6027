"""What the cells of the recorded tables are about, so that each goes to one rule."""

from __future__ import annotations

from typing import Literal

from dynlint.infer.domain.values import Arguments, Tensor, Trait
from dynlint.torchdb.recorded.cells import Cell
from dynlint.torchdb.tables import names

Topic = Literal["operation", "value", "argument", "number", "subgraph", "mode", "sparse"]
_OF_FORMS: dict[str, Topic] = {
    **dict.fromkeys(("python", "tensor", "array", "tensor subclass"), "operation"),
    **dict.fromkeys(("torch operator", "torch._check", "torch.nn layer"), "argument"),
    **dict.fromkeys(("around", "within", "trace_numpy = False"), "mode"),
}
_ITERATORS = ("generator", "set of tensors", "dict.", "itertools.")


def topic_of(cell: Cell) -> Topic:
    name, subject, operation = cell
    if name in ("numpy", "numbers"):
        return "argument" if name == "numpy" else "number"
    if name == "forms":
        is_at_the_edge = operation.endswith(("-leaves", "-as-root"))
        return "value" if is_at_the_edge else _OF_FORMS.get(subject, "subgraph")
    if subject == "sparse tensor":
        return "sparse"
    if subject.endswith("Mode"):
        return "mode"
    is_iterator = subject.startswith(_ITERATORS) or subject in names("sequence-makers")
    return "value" if is_iterator or operation in ("use", "leave") else "operation"


def noun_for(subject: str) -> str:
    """A kind of value, in words."""
    kind = subject.removeprefix("new ").replace("builtins.", "")
    if kind.startswith("subclass of "):
        return f"an object of a subclass of `{kind.removeprefix('subclass of ')}`"
    if "." in subject:
        return (
            f"`{kind}`"
            if kind.endswith(("os.environ", "sys.modules", "__"))
            else f"the result of `{kind}`"
        )
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"


def number_cell(name: str, place: int | str, tensor: Tensor) -> Cell | None:
    """The cell for a number that is held in an array or an input, where one may be recorded."""
    if tensor.traits & Trait.GUESSED or tensor.rank not in (0, None):
        return None
    is_given = tensor.traits & (Trait.INPUT | Trait.STATE)
    if tensor.traits & Trait.NUMPY:
        return Cell("numbers", name, f"{place}:{'numpy' if is_given else 'new-numpy'}")
    is_input = is_given and not tensor.traits & Trait.PARAMETER
    return Cell("numbers", name, f"{place}:input") if is_input else None


def takes_tensors_as_numbers(call: str, given: Arguments) -> bool:
    """Whether this is the overload for tensors. The tables describe the one for numbers."""
    return call == "torch.normal" and given.get(2, "size") is None
