"""The rewrites for export."""

import pytest

from tests.rewrite.comparing import BACKEND
from tests.rewrite.fixing import fixed, load, model

# Stands in for a rule whose event is on the first node of some kind in the function.
PLUGIN = """
import ast

from dynlint.api import Problem, Rule, parse_verdict
from dynlint.rewrite.building import recipe

rule = Rule("TEST1", "marker", "A marker.")


@rule.on_call("marker.here")
def check(call):
    return Problem("here", parse_verdict({{"compile": "all"}}), "")


def on_first(context):
    nodes = [node for node in ast.walk(context.function) if {kind}]
    context.node = min(nodes, key=lambda node: (node.lineno, node.col_offset), default=context.node)
    return recipe("{recipe}")(context)


rule.rewrites.append(on_first)
"""
KINDS = {
    "sizes.length": 'isinstance(node, ast.Call) and ast.unparse(node.func) == "len"',
    "sizes.padding": "node in [getattr(each, 'test', 0) for each in ast.walk(context.function)]"
    " or isinstance(node, ast.BoolOp)",
    "state.dataclass": "isinstance(node, ast.Return)",
}

PAD = """
W = x.shape[1]
if W % self.patch != 0:
    x = F.pad(x, (0, self.patch - W % self.patch))
return x * 2
"""
NAMED_PAD = """
W = x.shape[1]
rest = W % self.patch
if rest:
    extra = self.patch - rest
    x = F.pad(x, (0, extra))
return x * 2
"""
FLAGGED_PAD = """
H, W = x.shape
odd = (H % 2 == 1) or (W % 2 == 1)
if odd:
    x = F.pad(x, (0, W % 2, 0, H % 2))
return x * 2
"""
CROP = """
H, W = x.shape
right = (self.patch - W % self.patch) % self.patch
below = (self.patch - H % self.patch) % self.patch
x = F.pad(x, (0, right, 0, below)) + 1
if right > 0 or below > 0:
    x = x[:H, :W].contiguous()
return x * 2
"""
PATCH = "self.patch = 3"
DATACLASS = """
from dataclasses import dataclass


@dataclass
class Result:
    scores: torch.Tensor
"""
EXPORTED = {
    "length": ("sizes.length", "return x.reshape(len(x), 2, -1)", "x.reshape(x.shape[0], 2, -1)"),
    "pad": ("sizes.padding", PAD, "[1]\n        x = F.pad(x, (0, -W % self.patch))"),
    "named pad": ("sizes.padding", NAMED_PAD, "patch\n        extra = -W % self.patch\n"),
    "flagged pad": ("sizes.padding", FLAGGED_PAD, "x.shape\n        x = F.pad(x, (0, W % 2"),
    "crop": ("sizes.padding", CROP, "+ 1\n        x = x.index_select(0, torch.arange(H, "),
    "dataclass": ("state.dataclass", "return Result(x * 2)", "register_dataclass(Result, "),
}


def rewritten(recipe, body, folder):
    """A module before and after a recipe."""
    (folder / "plugin").mkdir()
    (folder / "plugin/rule.py").write_text(PLUGIN.format(recipe=recipe, kind=KINDS[recipe]))
    source = model(f"marker.here()\n{body.strip()}", PATCH, f"import marker\n{DATACLASS}")
    after = fixed(folder, source, plugins=[str(folder / "plugin")])
    return [
        each.replace("import marker", "").replace("marker.here()", "") for each in (source, after)
    ]


@pytest.mark.parametrize("name", EXPORTED)
def test_gives_the_expected_code(name, tmp_path):
    recipe, body, becomes = EXPORTED[name]
    assert becomes in rewritten(recipe, body, tmp_path)[1]


@pytest.mark.parametrize(
    ("recipe", "body"),
    [
        ("sizes.length", "return x * len([x, y])"),
        ("sizes.padding", PAD.replace("self.patch - W % self.patch", "1")),
        ("sizes.padding", PAD.replace("(0, self.patch -", "(0, 8 -")),
        ("sizes.padding", PAD.replace("!= 0", "== 0")),
        ("sizes.padding", PAD.replace("!= 0", "!= 0 or x.shape[0] % 2")),
        ("sizes.padding", PAD.replace("x = F.pad(x", "x = F.pad(y")),
        ("sizes.padding", PAD.replace("return", "x += 1\nreturn")),
        ("sizes.padding", FLAGGED_PAD.replace("x * 2", "x * odd")),
        ("sizes.padding", CROP.replace(":W]", ":-right]")),
    ],
)
def test_leaves_a_look_alike_alone(recipe, body, tmp_path):
    before, after = rewritten(recipe, body, tmp_path)
    assert after == before


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", EXPORTED)
def test_one_export_now_serves_every_size(name, tmp_path, monkeypatch, torch):
    sources = rewritten(*EXPORTED[name][:2], tmp_path)
    before, after = (load(tmp_path, monkeypatch, f"side{n}", s)() for n, s in enumerate(sources))

    def serves(module):
        free = dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
        given = (torch.randn(6, 12), torch.ones(1))
        try:
            program = torch.export.export(module, given, dynamic_shapes=(free, None)).module()
            for size in [(6, 12), (5, 10), (7, 8), (4, 6)]:
                x = torch.randn(size)
                got, wanted = (
                    getattr(r, "scores", r) for r in (program(x, given[1]), before(x, x))
                )
                torch.testing.assert_close(got, wanted)
        except Exception:
            return False
        return True

    assert not serves(before)
    assert serves(after)
    torch._dynamo.reset()
    x = torch.randn(5, 10)
    results = [each(x, x) for each in (torch.compile(after, backend=BACKEND, dynamic=True), before)]
    torch.testing.assert_close(*(getattr(each, "scores", each) for each in results))
