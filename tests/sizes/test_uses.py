"""Python's own functions keep, pin or refuse a symbol as sizes.toml says, under real torch."""

import functools
import itertools
import math
import random

import pytest

from dynlint.torchdb.tables import table

pytestmark = pytest.mark.torch

USES = table("sizes")["uses"]
_OF_A_SHARE = ("acos", "asin")
_OF_TWO = ("max", "min", "pow", "divmod", "math.comb", "math.gcd", "math.isclose", "math.lcm")
CALLS = {
    **{f"math.{name}": f"math.{name}(1 / n)" for name in _OF_A_SHARE},
    **{name: f"{name}(n, 2)" for name in _OF_TWO},
    "enumerate": "next(enumerate([1], n))[0]",
    "getattr": "getattr(holder, 'absent', n)",
    "setattr": "setattr(holder, 'n', n)",
    "isinstance": "isinstance(n, int)",
    "len": "len([n])",
    "sum": "sum([n, 1])",
    "sorted": "sorted([n, 1])",
    "math.prod": "math.prod([n, 2])",
    "functools.partial": "functools.partial(max, n)(1)",
    "int.bit_length": "n.bit_length()",
    "itertools.islice": "list(itertools.islice(range(99), n))",
    "random.randint": "random.randint(0, n)",
}


class Holder:
    pass


def use_of(call):
    import torch

    modules = {each.__name__: each for each in (functools, itertools, math, random)}
    scope = {**modules, "holder": Holder()}
    exec(f"def run(x):\n    n = x.shape[0]\n    {call}\n    return x + 1", scope)
    graphs = []
    torch._dynamo.reset()
    compiled = torch.compile(
        scope["run"], dynamic=True, fullgraph=True, backend=lambda g, _: graphs.append(g) or g
    )
    try:
        for size in (5, 6, 7):
            compiled(torch.ones(size))
    except Exception:
        return "broken"
    return "kept" if len(graphs) == 1 else "pinned"


@pytest.mark.parametrize("use", ["kept", "pinned", "broken"])
def test_the_table_agrees_with_dynamo(use):
    pytest.importorskip("torch", minversion="2.13")
    seen = {name: use_of(CALLS.get(name, f"{name}(n)")) for name in USES[use].split()}
    assert seen == dict.fromkeys(seen, use)
