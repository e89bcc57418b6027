"""What the rewrites take for granted of torch's operations is true."""

import math

import pytest

from dynlint.torchdb import operators as ops

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore")]

SETTINGS = {
    **dict.fromkeys(["softmax", "log_softmax", "logsumexp", "cumsum"], (0,)),
    **dict.fromkeys(["clamp", "clip", "clamp_min", "clamp_max", "full_like", "roll"], (0,)),
    "flip": ((0,),),
    "layer_norm": ((2,),),
    "repeat": (1, 1),
}


def applied(torch, name, x):
    """The operation on `x`, with whatever else it needs."""
    if name == "dot":
        return x.flatten().dot(x.flatten())
    if name == "where":
        return torch.where(x > 0, x, x)
    if name == "masked_fill":
        return x.masked_fill(x > 0, 0)
    homes = (torch.Tensor, torch.nn.functional, torch)
    function = next(getattr(home, name) for home in homes if hasattr(home, name))
    if name in ("cat", "stack"):
        return function([x])
    try:
        return function(x, *SETTINGS.get(name, ()))
    except TypeError:
        return function(x, x)


def test_new_results_share_no_memory_and_leave_their_operand_alone(torch):
    for name in sorted(ops.NEW_ELEMENTWISE | ops.REDUCTIONS | ops.COPIES):
        for dtype in (torch.float32, torch.int64):
            x = torch.ones(2, 2, dtype=dtype)
            try:
                result = applied(torch, name, x)
            except RuntimeError:
                assert dtype is torch.int64, name
                continue
            assert result.untyped_storage() is not x.untyped_storage() and not x._version, name


def sends_zeros_back(torch, name, value):
    x = torch.tensor([[value, 0.25], [value, value]], requires_grad=True)
    result = applied(torch, name, x)
    return not torch.autograd.grad(result, x, torch.zeros_like(result))[0].any()


def test_a_zero_gradient_stays_zero_where_the_tables_say(torch):
    finite, others = (0.0, 1.0, -1.0, 1e4), (math.inf, -math.inf, math.nan)
    linear = ops.PIECEWISE_LINEAR | ops.COPIES | {"sum", "mean", "max", "min"}
    smooth = ops.SMOOTH | {"prod", "nansum", "nanmean", "norm", "var", "logsumexp", "amax", "amin"}
    claims = [
        *((name, value) for name in linear for value in (*finite, *others)),
        *((name, value) for name in smooth for value in finite),
        *((name, float(value)) for name, value in ops.SAFE_INPUTS.items()),
    ]
    assert [claim for claim in claims if not sends_zeros_back(torch, *claim)] == []


def test_only_the_listed_reductions_need_elements(torch):
    def raises(name):
        try:
            applied(torch, name, torch.ones(0))
        except (RuntimeError, IndexError):
            return True
        return False

    assert set(filter(raises, ops.REDUCTIONS - ops.PARTIAL)) == ops.NEED_ELEMENTS
