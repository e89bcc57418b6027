"""Under real torch, each rewrite cures its harm and keeps outputs, gradients and printing."""

import contextlib
import io
import math
import random

import pytest

from tests.rewrite.comparing import BACKEND
from tests.rewrite.examples import EXAMPLES
from tests.rewrite.fixing import fixed, load

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore")]

SEEDS = range(16)


@pytest.fixture(params=EXAMPLES)
def pair(request, tmp_path, monkeypatch, torch):
    """An example, with its model's class before and after."""
    example = EXAMPLES[request.param]
    after = fixed(tmp_path, example.source, unsafe=not example.is_safe)
    sources = {"before_fix": example.source, "after_fix": after}
    return example, *(load(tmp_path, monkeypatch, *each) for each in sources.items())


def random_inputs(torch, seed, rows=3):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(rows, 4, generator=generator) for _ in range(2)]


def all_inputs(torch, example):
    for seed in SEEDS:
        yield random_inputs(torch, seed, rows=3 + seed % 2 * example.is_safe)
    if example.is_safe or example.bad_values:
        for value in (0.0, -2.0, math.inf, -math.inf, math.nan):
            yield [torch.full((3, 4), value) for _ in range(2)]
            yield [each.fill_diagonal_(value) for each in random_inputs(torch, 0)]
    if example.is_safe:
        yield random_inputs(torch, 0, rows=0)


def behaviour(torch, model_class, inputs, wrap=lambda model: model):
    """The outputs of two calls and the gradients, or None if it raises; and what is printed."""
    torch.manual_seed(0)
    random.seed(0)
    model, printed = model_class(), io.StringIO()
    leaves = [each.clone().requires_grad_() for each in inputs]
    with contextlib.redirect_stdout(printed):
        try:
            outputs = [wrap(model)(*(leaf.clone() for leaf in leaves)) for _ in range(2)]
        except (ValueError, AssertionError, RuntimeError):
            return None, ""
    results = [torch.as_tensor(each) for each in torch.utils._pytree.tree_leaves(outputs)]
    loss = sum(each.sum() for each in results)
    gradients = torch.autograd.grad(loss, [*leaves, *model.parameters()], materialize_grads=True)
    return [*results, *gradients], printed.getvalue()


def test_eager_results_are_the_same(pair, torch):
    example, before, after = pair
    decisions, completed = set(), 0

    class Decisions(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            if function.__name__ in ("__bool__", "__contains__", "allclose"):
                decisions.add(result)
            return result

    for inputs in all_inputs(torch, example):
        with Decisions():
            expected, printed = behaviour(torch, before, inputs)
        got, now_printed = behaviour(torch, after, inputs)
        exactly = {"rtol": 0, "atol": 0} if example.is_safe else {}
        torch.testing.assert_close(got, expected, equal_nan=True, **exactly)
        assert now_printed == printed
        completed += expected is not None
    assert completed > 1
    assert len(decisions) != 1, "the inputs take only one side"


def is_harmed(torch, model_class, inputs, harm):
    torch._dynamo.reset()
    if harm.endswith("export"):
        rows = {0: torch.export.Dim("rows", min=2, max=64)}
        try:
            torch.export.export(
                model_class(), tuple(inputs), dynamic_shapes=(rows, rows), strict=harm != "export"
            )
        except (torch._dynamo.exc.UserError, TypeError):  # numpy raises for a symbolic size
            return True
        return False
    from tests.conformance.record import recording

    with recording() as seen:
        try:
            torch.compile(model_class(), backend="eager", dynamic=harm == "dynamic")(*inputs)
        except (torch._dynamo.exc.InternalTorchDynamoError, AttributeError):  # A mistranslation.
            return True
    return bool(seen.breaks)


def test_the_harm_is_gone(pair, torch):
    example, before, after = pair
    drawn = (random_inputs(torch, seed) for seed in SEEDS)
    inputs = next(each for each in drawn if behaviour(torch, before, each)[0])
    assert is_harmed(torch, before, inputs, example.harm)
    assert not is_harmed(torch, after, inputs, example.harm)

    def compiled(model):
        return torch.compile(model, backend=BACKEND, fullgraph=True)

    torch._dynamo.reset()
    for each in (inputs, [-tensor for tensor in inputs]):
        expected, _ = behaviour(torch, before, each)
        torch.testing.assert_close(
            behaviour(torch, after, each, compiled)[0], expected, equal_nan=True
        )


@pytest.mark.parametrize(
    "name", ["print", "if-else", "raise", "masked-rows", "resize", "masked-sum", "axes"]
)
def test_torchscript_still_takes_it(name, tmp_path, monkeypatch, torch):
    source = EXAMPLES[name].source.replace('LOG.info("done")', "pass")
    source = source.replace("axes = torch", "axes: list[int] = torch")
    after = fixed(tmp_path, source)
    assert after != source
    inputs = [each.clamp(max=1) for each in random_inputs(torch, 0)]
    model = load(tmp_path, monkeypatch, "scripted", after)()
    torch.testing.assert_close(torch.jit.script(model)(*inputs), model(*inputs))
