"""The custom operator that is suggested around opaque code runs, and traces into one graph."""

import sys
import types
from fnmatch import fnmatchcase

import pytest

from dynlint.torchdb.tables import table
from tests.rewrite.comparing import BACKEND, behaviour, mismatch
from tests.rewrite.fixing import accepted, findings_in, load, model

TOP = """
from scipy import ndimage, stats
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from kernels import running_total
"""
# Each has its body, and part of its diff.
CALLS = {
    "assignment": (
        """
        pairs = [linear_sum_assignment(cost) for cost in y.detach().split(2, -1)]
        pairs = [(torch.as_tensor(i), torch.as_tensor(j)) for i, j in pairs]
        return torch.cat([x[i, j] for i, j in pairs])
        """,
        "[_linear_sum_assignment_op(",
    ),
    "assignment that stays in numpy": (
        "i, j = linear_sum_assignment(y.detach().numpy())\nreturn x[torch.from_numpy(i + 0 * j)]",
        "each.numpy()",
    ),
    "distances": (
        "h = y.detach().numpy()\nreturn torch.from_numpy(cdist(h, h[:2])).float().T @ x",
        "(h.shape[0], data.shape[0]), dtype=torch.float64",
    ),
    "filter with a setting": (
        "return x * torch.from_numpy(ndimage.gaussian_filter(y.detach().numpy(), "
        "self.sigma, mode='wrap'))",
        "sigma: float",
    ),
    "unknown result": (
        "return x * torch.from_numpy(stats.zscore(y.detach().numpy()))",
        "data.new_empty(data.shape",
    ),
    "cython that writes": (
        """
        values = y.detach().numpy().astype(np.float32)
        out = np.zeros(values.shape, dtype=np.float32)
        running_total(out, values)
        return x * torch.from_numpy(out) + y
        """,
        "out = _running_total_op(",
    ),
    "cython that writes into a tensor": (
        """
        out = torch.zeros_like(y)
        running_total(out.numpy(), (y.detach() * 2).numpy())
        return x * out
        """,
        'mutates_args=["data", "data_2"]',
    ),
}


def running_total(out, values):
    """Stands in for a Cython function that uses its input as scratch space."""
    values[1:] += values[:-1]
    out[...] = values


def suggested(name, folder):
    (folder / "kernels.pyx").touch()
    source = model(CALLS[name][0], "self.sigma = 0.7", TOP)
    return source, accepted(folder, source)


@pytest.mark.parametrize("name", CALLS)
def test_its_diff_leaves_no_finding(name, tmp_path):
    after = suggested(name, tmp_path)[1]
    assert CALLS[name][1] in after
    assert findings_in(tmp_path, after) == []


def test_a_result_that_is_not_known_is_called_a_guess(tmp_path):
    for name, is_guess in (("unknown result", True), ("distances", False)):
        (finding,) = findings_in(tmp_path, suggested(name, tmp_path)[0])
        assert ("guesses" in finding.fix.condition) == is_guess


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CALLS)
def test_its_diff_trains_as_one_graph(name, tmp_path, monkeypatch, torch):
    monkeypatch.setitem(sys.modules, "kernels", types.SimpleNamespace(running_total=running_total))
    sources = suggested(name, tmp_path)
    before, after = (load(tmp_path, monkeypatch, f"side{n}", s) for n, s in enumerate(sources))
    torch._dynamo.reset()
    compiled = torch.compile(after(), backend=BACKEND, fullgraph=True, dynamic=True)
    for rows in (3, 5):
        given = torch.randn(2, rows, 4).unbind()
        wanted = behaviour(torch, before, given)
        for build in (after, lambda: compiled):
            assert not mismatch(torch, wanted, behaviour(torch, build, given), 1e-5)


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
def test_the_table_of_results_is_true(torch):
    import pkgutil

    from scipy import ndimage

    x = torch.rand(5, 5)
    more = {"cdist": [x[:2]], "convolve": [x[:2]], "correlate": [x[:2]]}
    more |= {"grey_dilation": [2], "grey_erosion": [2]}
    listed = [f"scipy.ndimage.{each}" for each in ndimage.__all__]
    for entry in table("opaque")["calls"]:
        for pattern in entry["names"].split():
            for name in [each for each in listed if fnmatchcase(each, pattern)] or [pattern]:
                word = name.rpartition(".")[2]
                given = [x, *more.get(word, [3] * ("filter" in word))]
                got = pkgutil.resolve_name(name)(
                    *(e.numpy() if torch.is_tensor(e) else e for e in given)
                )
                for (size, dtype), result in zip(
                    entry["results"], got if isinstance(got, tuple) else [got], strict=True
                ):
                    wanted = eval(size.format("given[0]", "given[1]", torch="torch"))
                    assert torch.empty(wanted).shape == result.shape, name
                    assert result.dtype.name == (dtype or "float32"), name
