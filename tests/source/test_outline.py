"""A tree that is parsed piece by piece is the tree that the whole text gives."""

import ast
import random
import sysconfig
from pathlib import Path

import pytest

from dynlint.semantic.bindings import Bindings
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax import outline as outlines
from dynlint.source.syntax.outline import outline
from dynlint.source.syntax.pieces import top_level_words

# `|` starts a line at the block's own indentation, and `^` one at the margin.
STATEMENTS = [
    "|a = 1",
    "|a, (b, c) = f(); d = 2",
    "|import os.path, sys as b",
    "|from m import (\n|a,\n|b as c,\n|)",
    "|if a:\n|    def f(): pass\n|else:\n|    f = g = None",
    "|try:\n|    import g\n|except E:\n|    class g: pass",
    "|def f(x):\n|    return x",
    "|async  def g(\n|x,\n|):\n|    pass\n^# class A:\n\n|    b = 1",
    "|def \\\n|g(): pass",
    "|@a\n|@b(\n|c,\n|)\n|def f(): pass",
    "|@ a\n\n|# b\n|class A(\n|    B,\n|): c = 1",
    "|a = (b\n|@ c)\n|d = 1",
    "|a = b \\\n|@ c",
    "|a = [\n|b\n|async for b in c\n|]",
    "|def f():\n|    x = dict(\n^a=1,\n|b=2,\n^)",
    '|a = """\n|def f():\n^class A:\n|b = 1"""',
    "|b = '''\"\"\"\n^def g(): \\'''\n|'''",
    '|c = "\'\'\'"  # """',
    '|d = \'"""\\\n^def f(): """ \'',
    '|a = r"""\\\\"""; b = """\n|def c(): pass""" """"""',
    '|def g():\n|    """Say \\"""\n^def a(): \'\'\'\n|"""',
    "|a = 'é'; é = ﬂ = 1",
    "|def ﬁ(): pass",
]
ODD = ["\fdef a(): pass", "\\\ndef b(): pass", "from m import \\\n *"]


def block(rng, indent):
    parts = []
    for _ in range(rng.randint(1, 6)):
        if len(indent) < 2 and rng.random() < 0.3:
            inner = indent + rng.choice(["\t", " ", "    "]) if not indent else indent * 2
            parts.append(f"{indent}class {rng.choice('ABf')}:\n{block(rng, inner)}")
        elif not indent and rng.random() < 0.03:
            parts.append(rng.choice(ODD))
        else:
            parts.append(rng.choice(STATEMENTS).replace("|", indent).replace("^", ""))
    return "\n".join(parts)


def dump(node):
    return ast.dump(node, include_attributes=True)


def assert_same(lazy, whole, rng):
    expected, found = Bindings(whole).every(), Bindings(lazy)
    names = sorted({*expected, *"abcdfgAB*"})
    for name in rng.sample(names, len(names)):
        assert len(found.of(name)) == len(expected.get(name, ())), name
        for one, other in zip(found.of(name), expected.get(name, ()), strict=True):
            if isinstance(other.statement, ast.ClassDef):
                assert_same(one.statement, other.statement, rng)
            assert dump(one.statement) == dump(other.statement)
            assert one.conditional == other.conditional
    assert dump(lazy) == dump(whole)


@pytest.fixture(autouse=True)
def cut_every_class(monkeypatch):
    monkeypatch.setattr(outlines, "LONG_CLASS", 0)


@pytest.mark.parametrize("seed", range(10))
def test_awkward_layouts(seed):
    rng = random.Random(seed)
    for _ in range(60):
        text = block(rng, "") + rng.choice(["", "\n"])
        whole = ast.parse(text)
        assert_same(outline(text, "m.py"), whole, rng)
        assert top_level_words(text) >= Bindings(whole).every().keys()


@pytest.mark.parametrize("name", ["argparse", "doctest", "tokenize", "enum"])
def test_real_files(name):
    text = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text(encoding="utf-8")
    assert_same(outline(text, "m.py"), ast.parse(text), random.Random(0))


def test_a_long_file_of_short_pieces():
    text = "".join(f"def f{n}(): pass\n\na{n} = 1\n" for n in range(600))
    assert_same(outline(text, "m.py"), ast.parse(text), random.Random(0))


def test_a_merge_conflict_is_refused_at_once():
    text = "class A:\n    def f(): pass\n<<<<<<< a\n=======\n    def g(): pass\n>>>>>>> b\n"
    with pytest.raises(Unreadable, match="merge conflict"):
        outline(text, "m.py")


def test_only_what_is_asked_for_is_parsed():
    tree = outline("class A:\n    def f(): pass\n    def g(:\ndef h(:\n", "m.py")
    [(cls, _)] = Bindings(tree).of("A")
    assert "f" in Bindings(cls)
    for scope, name in ((cls, "g"), (tree, "h")):
        with pytest.raises(Unreadable) as refusal:
            Bindings(scope).of(name)
        assert refusal.value.location[:3] == ("m.py", 0, (3, 11))
