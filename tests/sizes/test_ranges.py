"""An export is blocked where torch's own guards refuse its `Dim`, and real torch agrees."""

import textwrap

import pytest

from dynlint.torchdb.sizes import pin_kind
from dynlint.torchdb.tables import table
from dynlint.workspace.linting import lint
from tests.sizes.samples import OF_A_SITE

PROGRAM = """\
import math, random
import torch
from torch.export import Dim

class Net(torch.nn.Module):
    def forward(self, x):
        n = x.shape[0]
{body}

torch.export.export(Net(), (torch.rand({rows}, 4),), dynamic_shapes=({{0: {dim}}},){options})
"""
ANY, FROM_FOUR, EVEN = 'Dim("n")', 'Dim("n", min=4)', '2 * Dim("n", min=2)'
REFUSED = [
    ("one", ANY, "x[1:]"),
    ("one", ANY, "torch.zeros(n // 2)"),
    ("sliced", FROM_FOUR, "x[:5]"),
    ("sliced", FROM_FOUR, "x[: round(n / 2)]"),
    ("sliced", FROM_FOUR, "torch.zeros(100)[:n]"),
    ("indexed", ANY, "x[2]"),
    ("indexed", FROM_FOUR, "x.topk(5, dim=0)[0]"),
    ("divided", FROM_FOUR, "x.view(-1, 8)"),
    ("divided", FROM_FOUR, "x.view(2, -1)"),
    ("matched", FROM_FOUR, "x[::2] + x[1::2]"),
    ("asserted", ANY, "assert n <= 512\nx"),
    ("last-window", 'Dim("n", min=6)', "torch.max_pool1d(x.T, 2, ceil_mode=True)"),
    ("outside", 'Dim("n", min=8)', "x.relu()"),
    ("outside", '4 * Dim("n")', "x.relu()"),
    ("example", ANY, "x.relu()"),
    ("example", "Dim.DYNAMIC", "x.relu()"),
    ("unshaped", "Dim.AUTO", "torch.distributions.Dirichlet(x, validate_args=False).rsample()"),
    ("float", ANY, "x * math.ceil(float(n) / 2)"),
    ("type", ANY, "assert all(isinstance(each, int) for each in x.shape)\nx"),
    ("type", ANY, "if type(n) is not int:\n    raise TypeError\nx"),
    ("constant", ANY, "x * hash(n)"),
]
TAKEN = [
    (FROM_FOUR, "x[1:] + x[:-1] + x[3]"),
    (FROM_FOUR, "x.sum() + torch.zeros(math.ceil(n / 2))"),
    (ANY, "x[-2:] * x.view(-1, 2).sum()"),
    (EVEN, "x[: n // 2] + x.chunk(2)[0] + x.view(2, -1).sum()"),
    ('Dim("n", max=100)', "assert n <= 512\ntorch.zeros(100)[:n]"),
    ("Dim.AUTO", "x[: round(n / 2)]"),
    (ANY, "x * 2 if isinstance(n, (int, torch.SymInt)) else x + 1"),
    (ANY, "torch.distributions.Normal(x, x, validate_args=False).rsample()"),
]
DRAWS = ["x + random.randrange(3)", "x * random.uniform(0, 1)"]


def program(dim, sample, kind="", options=""):
    *steps, last = sample.split("\n")
    body = textwrap.indent("\n".join([*steps, f"return {last}"]), " " * 8)
    return PROGRAM.format(body=body, rows=1 if kind == "example" else 6, dim=dim, options=options)


def judged(source, folder):
    (folder / "pyproject.toml").touch()
    (folder / "model.py").write_text(source)
    outcome = lint([folder], {"target-torch": "2.13", "python": "none"}, cache=False, verdicts=True)
    [verdict] = [each.verdict for each in outcome.models if each.kind == "site"]
    return verdict, " ".join(each.message for each in outcome.findings)


def test_every_kind_has_a_sample():
    assert set(OF_A_SITE) <= {kind for kind, _, _ in REFUSED}


@pytest.mark.parametrize(("kind", "dim", "sample"), REFUSED)
def test_it_is_blocked_and_says_why(kind, dim, sample, tmp_path):
    verdict, said = judged(program(dim, sample, kind), tmp_path)
    assert verdict == "blocked"
    assert pin_kind(kind).does in said


@pytest.mark.parametrize(("dim", "sample"), TAKEN)
def test_a_look_alike_is_ready(dim, sample, tmp_path):
    assert judged(program(dim, sample), tmp_path)[0] == "ready"


@pytest.mark.parametrize("sample", ["x.diff(dim=0)", "x if isinstance(n, int) else x[tuple(n)]"])
def test_what_is_not_followed_is_not_ready(sample, tmp_path):
    assert judged(program(ANY, sample), tmp_path)[0] == "unknown"


@pytest.mark.parametrize("sample", DRAWS)
@pytest.mark.parametrize(("strict", "verdict"), [(True, "blocked"), (False, "ready")])
def test_only_strict_export_refuses_a_random_number(sample, strict, verdict, tmp_path):
    assert judged(program(ANY, sample, options=f", strict={strict}"), tmp_path)[0] == verdict


@pytest.mark.parametrize(
    ("sample", "verdict"),
    [
        ("x.amax()", "blocked"),
        ("torch.amin(x)", "blocked"),
        ("x.amax(1)", "ready"),
        ("torch.distributions.Gamma(x, x, validate_args=False).sample()", "blocked"),
        ("x[1:]", "ready"),
    ],
)
def test_onnx_has_its_own_limits_and_takes_any_example(sample, verdict, tmp_path):
    source = program(ANY, sample, "example").replace("torch.export.export", "torch.onnx.export")
    assert judged(source, tmp_path)[0] == verdict


@pytest.mark.parametrize(
    ("export", "dim", "verdict"),
    [
        ("torch.onnx.export", 'Dim("n", min=8)', "blocked"),
        ("torch.onnx.export", '4 * Dim("n")', "blocked"),
        ("torch.export.draft_export", 'Dim("n", max=4)', "blocked"),
        ("torch.export.draft_export", '4 * Dim("n")', "ready"),
    ],
)
def test_the_lenient_exporters_check_the_example_too(export, dim, verdict, tmp_path):
    source = program(dim, "x.relu()").replace("torch.export.export", export)
    assert judged(source, tmp_path)[0] == verdict


@pytest.mark.torch
def test_real_export_agrees():
    pytest.importorskip("torch", minversion="2.13")

    def exports(source):
        try:
            exec(source, {"__name__": __name__})
        except Exception:
            return False
        return True

    assert [row for row in REFUSED if exports(program(*row[1:], row[0]))] == []
    assert [row for row in TAKEN if not exports(program(*row))] == []
    assert [each for each in DRAWS if exports(program(ANY, each, options=", strict=True"))] == []


ONLY_EXPORT_REFUSES = {
    kind: (dim, sample) for kind, dim, sample in REFUSED if "onnx" in table("sizes")["pins"][kind]
}


@pytest.mark.torch
@pytest.mark.parametrize("kind", ONLY_EXPORT_REFUSES)
def test_real_onnx_export_narrows_the_range_and_goes_on(kind):
    pytest.importorskip("torch", minversion="2.13")
    pytest.importorskip("onnxscript")
    source = program(*ONLY_EXPORT_REFUSES[kind], kind)
    exported = {"__name__": __name__}
    exec(source.replace("torch.export.export", "result = torch.onnx.export"), exported)
    assert exported["result"].model.graph.outputs
