import pytest

import dynlint
from dynlint.filter.matching import Identity, pair_in_place, pair_moved
from tests.semantic.trees import write_tree


def model(name="Net", method="forward", inputs="x", test="x.sum() > 0", before="pass"):
    helper = f"    def forward(self, a):\n        return self.{method}(a.relu())\n"
    return (
        f"import torch\nclass {name}(torch.nn.Module):\n{helper * (method != 'forward')}"
        f"    def {method}(self, {inputs}: torch.Tensor):\n        {before}\n"
        f"        return 1 if {test} else 0\n"
    )


RENAMED = model("Gate", inputs="hidden", test="hidden.sum() > 0")
CURED = model(test="self.training")
LONG = " + ".join(["x.sum()"] * 60) + " > 0"


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        (model(), {"a.py": model(inputs="h", test="h.sum() > 0")}, True),
        (model(), {"a.py": RENAMED}, True),
        (model(method="run"), {"a.py": model(method="go", inputs="h", test="h.sum() > 0")}, True),
        (model(), {"b/c.py": model("Gate")}, True),
        (model(), {"b/c.py": RENAMED}, True),
        (model(), {"a.py": "from b import Gate as Net", "b.py": RENAMED}, True),
        (model(test=LONG), {"b.py": model(inputs="hh", test=LONG.replace("x", "hh"))}, True),
        (
            model(inputs="dim, x", test="x.sum(dim=dim) > len('x')"),
            {"b.py": model(inputs="axis, y", test="y.sum(dim=axis) > len('x')")},
            True,
        ),
        # One break is cured, and another is added that only looks like it.
        (model(), {"a.py": CURED, "b.py": RENAMED}, False),
        (model(), {"a.py": CURED + RENAMED}, False),
        (model(), {"a.py": model(before="y = x * 2", test="y.sum() > 0")}, False),
        (model(), {"b.py": model(method="go", inputs="h", test="h.sum() > 0")}, False),
        (model(), {"a.py": model(inputs="h", test="h.max() > 0")}, False),
        (model(), {"a.py": model(inputs="h", test="h.sum() > 1")}, False),
        (
            model(test="x.sum() > x.max()"),
            {"a.py": model(inputs="a, b", test="b.sum() > a.max()")},
            False,
        ),
        (
            model(inputs="y, x", test="x.sum() > y"),
            {"a.py": model(inputs="h", test="h.sum() > h")},
            False,
        ),
    ],
)
def test_a_renaming_is_told_from_a_new_break(tmp_path, before, after, is_same):
    write_tree(tmp_path, {"pyproject.toml": "", "a.py": before})
    [old] = map(Identity.of, dynlint.check(tmp_path, select=["DYN101"]))
    (tmp_path / "a.py").unlink()
    write_tree(tmp_path, after)
    [found] = dynlint.check(tmp_path, select=["DYN101"])
    assert not pair_in_place([found], [old]).pairs
    assert bool(pair_moved([found], [old]).pairs) is is_same
