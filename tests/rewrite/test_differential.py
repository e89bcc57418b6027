"""Generated modules behave the same before and after their rewrites, on awkward inputs too.

`DYNLINT_SEEDS=0-5000 pytest -m torch tests/rewrite/test_differential.py` searches further.
"""

import math
import os
from typing import NamedTuple

import pytest

from tests.rewrite.fixing import conditions_met_on_the_way, load
from tests.rewrite.modules import generated

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore")]

SEEDS = range(*map(int, os.environ.get("DYNLINT_SEEDS", "0-520").split("-")))


class Behaviour(NamedTuple):
    numbers: list
    """Outputs, what became of the inputs and the state, and gradients."""
    layout: list
    """Each output's strides, and what it shares memory with."""


def inputs(torch, conditions):
    """Those that the printed conditions admit."""
    generator = torch.Generator().manual_seed(0)

    def drawn(rows=3):
        return torch.randn(rows, 4, generator=generator)

    for _ in range(3):
        yield drawn(), drawn()
    yield drawn().abs() / 4 + 0.1, drawn().abs() + 0.1
    yield drawn().t().contiguous().t(), drawn(6)[::2]
    if "finite gradient" not in conditions:
        for value in (0.0, 1.0, -1.0):
            yield torch.full((3, 4), value), drawn()
            yield drawn(), torch.full((3, 4), value)
    if "finite" not in conditions and "NaN" not in conditions:
        for value in (math.inf, math.nan):
            yield drawn().fill_diagonal_(value), drawn()
            yield drawn(), drawn().fill_diagonal_(value)
    if "empty" not in conditions and "finite" not in conditions:
        yield drawn(0), drawn(0)


def behaviour(torch, model_class, given, with_gradients):
    """Or the type of what it raised."""
    model = model_class()
    leaves = [each.detach().requires_grad_(with_gradients) for each in given]
    # Autograd lets the model write to a copy, though not to a leaf.
    copies = [torch.empty_strided(t.shape, t.stride()).copy_(t) for t in leaves]
    try:
        with torch.set_grad_enabled(with_gradients):
            outputs = torch.utils._pytree.tree_leaves(model(*copies))
            held = [*copies, *model.state_dict().values()]
            flat = torch.cat([each.flatten().float() for each in outputs])
            if flat.requires_grad:
                (flat * torch.linspace(1, 2, len(flat))).sum().backward()
    except Exception as error:
        return type(error)
    sources = [*leaves, *model.parameters()]
    gradients = [torch.zeros_like(t) if t.grad is None else t.grad for t in sources]
    layout = [
        (each.stride(), [each.untyped_storage() is t.untyped_storage() for t in held])
        for each in outputs
    ]
    return Behaviour([*outputs, *held, *gradients], layout)


def is_scriptable(torch, model_class):
    try:
        torch.jit.script(model_class())
    except Exception:
        return False
    return True


def difference(torch, before, after, conditions):
    """`conditions` is empty for safe rewrites, which promise more."""
    for given in inputs(torch, conditions):
        for with_gradients in (False, True):
            old, new = (behaviour(torch, each, given, with_gradients) for each in (before, after))
            if not isinstance(old, Behaviour):
                is_check = old is ValueError and "a failure is now" in conditions
                if new is not old and (not conditions or (is_check and new is not RuntimeError)):
                    return f"{old} is not raised for {given}"
            elif not isinstance(new, Behaviour):
                if not (with_gradients and "autograd may refuse" in conditions):
                    return f"{new} is raised for {given}"
            elif not conditions and old.layout != new.layout:
                return f"{old.layout} became {new.layout}"
            else:
                close = {"rtol": 1e-4, "atol": 1e-4} if conditions else {"rtol": 0, "atol": 0}
                try:
                    torch.testing.assert_close(new.numbers, old.numbers, equal_nan=True, **close)
                except AssertionError as error:
                    return f"{' '.join(str(error).split())} for {given}"
    if not conditions and is_scriptable(torch, before) and not is_scriptable(torch, after):
        return "TorchScript no longer takes it"
    return None


@pytest.mark.parametrize("grade", ["safe", "unsafe"])
def test_no_rewrite_harms_a_generated_module(grade, tmp_path, monkeypatch, torch):
    sources = {f"m{seed}.py": generated(seed) for seed in SEEDS}
    folder = tmp_path / "project"
    folder.mkdir()
    for name, source in sources.items():
        (folder / name).write_text(source)
    printed = conditions_met_on_the_way(folder, unsafe=grade == "unsafe")
    harms = []
    for name, conditions in printed.items():
        texts = {f"old_{name[:-3]}": sources[name], f"new_{name[:-3]}": (folder / name).read_text()}
        before, after = (load(tmp_path, monkeypatch, *each) for each in texts.items())
        if found := difference(torch, before, after, conditions):
            bodies = [text.partition("def forward")[2] for text in texts.values()]
            harms.append("\n".join([f"{name}: {found}", *bodies, conditions]))
    assert not harms, "\n\n".join(harms)
    assert len(printed) > len(sources) / (20 if grade == "safe" else 4)
