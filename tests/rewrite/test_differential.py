"""Generated modules behave the same before and after their rewrites, on awkward inputs too.

`DYNLINT_SEEDS=0-5000 pytest -m torch tests/rewrite/test_differential.py` searches further.
"""

import copy
import math
import os
import pickle

import pytest

from tests.rewrite.comparing import BACKEND, Behaviour, Failure, behaviour, mismatch
from tests.rewrite.fixing import conditions_met_on_the_way, load
from tests.rewrite.modules import generated

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore")]

SEEDS = range(*map(int, os.environ.get("DYNLINT_SEEDS", "0-520").split("-")))
COMPILED = int(os.environ.get("DYNLINT_COMPILED", "30"))
"""How many of the rewritten modules are also compiled."""


def inputs(torch, conditions):
    """Those that the printed conditions admit."""
    generator = torch.Generator().manual_seed(0)

    def drawn(rows=3):
        return torch.randn(rows, 4, generator=generator)

    for _ in range(3):
        yield drawn(), drawn()
    yield drawn().abs() / 4 + 0.1, drawn().abs() + 0.1
    yield drawn().t().contiguous().t(), drawn(6)[::2]
    if "own precision" not in conditions and "tensor's precision" not in conditions:
        for dtype in (torch.float16, torch.bfloat16):
            yield drawn().to(dtype), drawn().to(dtype)
    if not any(
        word in conditions for word in ("one dtype", "the dtype of", "float tensor", "floats")
    ):
        yield (drawn() * 3).long(), (drawn() * 3).long()
    if "is not None" not in conditions:
        yield drawn(), None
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


def is_scriptable(torch, model_class):
    try:
        torch.jit.script(model_class())
    except Exception:
        return False
    return True


def harm(torch, old, new, given, conditions):
    """`conditions` is empty for safe rewrites, which promise more."""
    if isinstance(old, Failure):
        if old.kind in (ValueError, AssertionError) and old.message.startswith("bad"):
            return "" if new == old else f"the check's {old} became {new}"
        return "" if conditions or isinstance(new, Failure) else f"{old} is not raised"
    if isinstance(new, Failure):
        is_refusal = "autograd may refuse" in conditions and "inplace" in new.message
        return "" if is_refusal else f"{new} is raised"
    if not conditions:
        is_same = old.layout == new.layout
        return mismatch(torch, old, new, 0) if is_same else f"{old.layout} became {new.layout}"
    is_half = given[0].dtype in (torch.float16, torch.bfloat16)
    may_promote = given[0].dtype != torch.float32 and "promoted" in conditions
    may_promote |= is_half and "one dtype" in conditions and _mixes_dtypes(torch, old)
    tolerance = 8 * torch.finfo(given[0].dtype).eps if is_half else 1e-4
    return mismatch(torch, old, new, tolerance, check_dtype=not may_promote)


def _mixes_dtypes(torch, old):
    """The module's float32 parameters can make one side of a branch wider than the other."""
    return any(each.dtype == torch.float32 for each in old.numbers[:-1])


def eager_harms(torch, before, after, conditions):
    for given in inputs(torch, conditions):
        for with_gradients in (False, True):
            old, new = (behaviour(torch, each, given, with_gradients) for each in (before, after))
            if found := harm(torch, old, new, given, conditions):
                yield f"{found} for {given}"
    given = next(inputs(torch, conditions))
    for name, copied in (
        ("pickled", lambda m: pickle.loads(pickle.dumps(m))),
        ("copied", copy.deepcopy),
    ):
        old, new = (behaviour(torch, lambda: copied(each()), given) for each in (before, after))  # noqa: B023
        if found := harm(torch, old, new, given, conditions):
            yield f"{found} once {name}"
    if not conditions and is_scriptable(torch, before) and not is_scriptable(torch, after):
        yield "TorchScript no longer takes it"


def compiled_harms(torch, before, after, conditions):
    """Where the old code, compiled, is wrong or fails too, the fault is torch's."""

    def compiled(model_class, given):
        def build():
            model = model_class()
            model.compile(backend=BACKEND)
            return model

        return behaviour(torch, build, given)

    torch._dynamo.reset()
    for given in [*inputs(torch, "finite one dtype")][:4]:
        old = behaviour(torch, before, given)
        if not isinstance(old, Behaviour):
            continue
        found = harm(torch, old, compiled(after, given), given, conditions or "compiled")
        if found and not harm(torch, old, compiled(before, given), given, "compiled"):
            yield f"{found} under {BACKEND}, for {given}"


@pytest.mark.parametrize("grade", ["safe", "unsafe"])
def test_no_rewrite_harms_a_generated_module(grade, tmp_path, monkeypatch, torch):
    sources = {f"m{seed}.py": generated(seed) for seed in SEEDS}
    folder = tmp_path / "project"
    folder.mkdir()
    for name, source in sources.items():
        (folder / name).write_text(source)
    printed = conditions_met_on_the_way(folder, unsafe=grade == "unsafe")
    stride = len(printed) // COMPILED + 1 if grade == "unsafe" else 0
    harms = []
    for at, (name, conditions) in enumerate(printed.items()):
        texts = {f"old_{name[:-3]}": sources[name], f"new_{name[:-3]}": (folder / name).read_text()}
        pair = [load(tmp_path, monkeypatch, *each) for each in texts.items()]
        found = next(eager_harms(torch, *pair, conditions), "")
        if not found and stride and at % stride == 0:
            found = next(compiled_harms(torch, *pair, conditions), "")
        if found:
            bodies = [text.partition("def forward")[2] for text in texts.values()]
            harms.append("\n".join([f"{name}: {found}", *bodies, conditions]))
    assert not harms, "\n\n".join(harms)
    assert len(printed) > len(sources) / (20 if grade == "safe" else 4)
