"""A cached result depends on the definitions that it read, and on nothing else in their files."""

import ast
import random
from pathlib import Path

import pytest

from dynlint.source.syntax import outline
from dynlint.workspace.cache import files as cache_files
from dynlint.workspace.linting import Workspace, lint
from tests.cli.projects import write

BASE = '''"""What the models share."""
import functools

import torch
from torch.autograd import Variable

from pkg.extra import loud
from pkg.more import quiet

LIMIT = 0


def gate(x):
    if x.sum() > LIMIT:
        x = -x
    return x


def spare(x):
    return x + 1


# A comment above.
@functools.singledispatch
def scale(x):
    return Variable(x.relu())


class Base(torch.nn.Module):
    chatty = True

    def __init__(self):
        super().__init__()
        self.steps = 0

    def log(self, x):
        if self.chatty:
            print("step")
        return x

    def setup(self):
        self.head = torch.nn.LSTM(2, 2)

    def count(self, x):
        return x.max().item()

    def save(self, path):
        self.config.name = path
        return path


def first(x):
    return x.tolist()


TABLE = {1: first, 2: gate, 3: spare, 4: loud, 5: quiet}
'''
MODEL = """import torch
from pkg import base
from pkg.stars import *


class Net(base.Base):
    def __init__(self, kind):
        super().__init__()
        self.kind = kind

    def forward(self, x):
        return {}
"""
PROJECT = {
    "pyproject.toml": '[tool.dynlint]\ntarget-torch = "2.13"\npython = "none"\n',
    "pkg/__init__.py": "",
    "pkg/base.py": BASE,
    "pkg/stars.py": "from .extra import *\nfrom .more import *\n",
    "pkg/extra.py": "def loud(x):\n    print(x)\n    return x\n",
    "pkg/more.py": "def quiet(x):\n    return x\n",
    "pkg/gated.py": MODEL.format("base.scale(base.gate(x))"),
    "pkg/logged.py": MODEL.format("self.head(self.log(loud(x)))"),
    "pkg/counted.py": MODEL.format("x * self.count(x) + self.steps"),
    "pkg/tabled.py": MODEL.format("base.TABLE[self.kind](x)"),
    "train.py": "import torch\nfrom pkg.gated import Net\ntorch.compile(Net(1))(torch.ones(2))\n",
}
STATEMENTS = [
    *("x = x.relu()", "print(x)", "x = float(x.sum())", "pass", "return 1", "# note", ""),
    *("self.steps += 1", "self.chatty = False", "self.head = torch.nn.ReLU()", "global LIMIT"),
    *("LIMIT = None", "import os", "from .more import *", "__all__ = ['quiet']", "def ("),
    "torch._dynamo.config.capture_scalar_outputs = True",
]
NAMES = ["gate", "spare", "log", "count", "loud", "quiet", "first", "setup", "print", "other"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(outline, "LONG_CLASS", 150)
    monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", 0)
    for name, text in PROJECT.items():
        write(name, text)


@pytest.fixture
def rerun(monkeypatch):
    """Edits base.py after a whole run, and gives the other files that are analysed again."""
    from dynlint.judge.unit import Analyser

    real, seen = Analyser.analyse, []

    def spy(self, path, entry=None):
        seen.append(entry.function if entry else Path(path).stem)
        return real(self, path, entry)

    def after(old, new):
        before = lint(["."]).findings
        assert len(before) > 5 and old in BASE
        write("pkg/base.py", BASE.replace(old, new))
        with monkeypatch.context() as patch:
            patch.setattr(Analyser, "analyse", spy)
            found = lint(["."]).findings
        assert found == lint(["."], cache=False).findings == lint(["."]).findings
        return sorted(set(seen) - {"base"})

    return after


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"""What', '# One\n# Two\n"""What', []),
        ("        return path\n", "        path += '.pt'\n\n        return path\n", []),
        ("    def log", "    def added(self):\n        pass\n\n    def log", []),
        ("x.max().item()", "x.max()", ["counted"]),
        ("    def save", "    def count(self, x):\n        return x\n\n    def save", ["counted"]),
        ("self.config.name = path", "self.head = torch.nn.ReLU()", ["logged"]),
        ("self.config.name = path", "re.compile(path)  # for export", []),
        ("x.tolist()", "x", ["first", "tabled"]),
    ],
)
def test_an_edit_runs_again_only_what_read_it(rerun, old, new, expected):
    # Finding a generic function's implementations reads the whole of its file.
    assert [each for each in rerun(old, new) if each not in ("gated", "train")] == expected


def edited(text, rng):
    lines = text.split("\n")
    try:
        nodes = [each for each in ast.walk(ast.parse(text)) if isinstance(each, ast.stmt)]
    except SyntaxError:
        return "\n".join(line for line in lines if "def (" not in line)
    if not nodes:
        return rng.choice(STATEMENTS) + "\n"
    definitions = [each for each in nodes if isinstance(each, ast.FunctionDef)]
    action = rng.choice(["insert", "insert", "define", "rename", "delete", "move", "shift"])
    node = rng.choice(definitions if definitions and action in ("rename", "move") else nodes)
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
    margin, span = " " * node.col_offset, slice(first, node.end_lineno)
    if action == "insert":
        lines.insert(first, margin + rng.choice(STATEMENTS))
    elif action == "define":
        heading = f"{margin}def {rng.choice(NAMES)}({'self, ' * bool(margin)}x):"
        lines[first:first] = [heading, f"{margin}    {rng.choice(STATEMENTS[:4])}"]
    elif action == "rename" and definitions:
        lines[node.lineno - 1] = lines[node.lineno - 1].replace(node.name, rng.choice(NAMES), 1)
    elif action == "delete":
        lines[span] = [f"{margin}pass"]
    elif action == "move" and not margin:
        lines += lines[span]
        del lines[span]
    else:
        lines[first:first] = rng.choice([[""], ["# moved", ""], [f"{margin}# above"]])
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(3))
def test_after_random_edits_renames_and_deletions_the_result_is_a_cold_runs(seed, monkeypatch):
    monkeypatch.setattr(cache_files, "TICK_NANOSECONDS", 10**12)
    rng, texts, seen = random.Random(seed), dict(PROJECT), set()
    resident = Workspace(verdicts=seed % 2 == 1)
    sources = [name for name in PROJECT if name.endswith(".py")]
    resident.check(["."])
    for _ in range(14):
        name = rng.choice([*sources, *["pkg/base.py"] * 12])
        path, roll, unsaved = Path(name), rng.random(), {}
        texts[name] = PROJECT[name] if roll > 0.92 else edited(texts[name], rng)
        if roll < 0.05:
            path.unlink(missing_ok=True)
        elif roll < 0.1 and path.exists():
            path.replace(rng.choice(["pkg/more.py", "pkg/renamed.py"]))
        elif roll < 0.35:
            unsaved[name] = texts[name].encode()
        else:
            write(name, texts[name])
        cold = Workspace(cache=False, resident=False, verdicts=seed % 2 == 1)
        for each, data in unsaved.items():
            resident.set_text(each, data)
            cold.set_text(each, data)
        asked = [name] if path.exists() and rng.random() < 0.5 else ["."]
        found, expected = resident.check(asked), cold.check(asked)
        resident.drop_text(name)
        assert not expected.errors
        assert found._replace(sifted=None) == expected._replace(sifted=None)
        seen.add(tuple(found.findings))
    assert len(seen) > 4
