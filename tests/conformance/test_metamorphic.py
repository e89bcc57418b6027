"""Changes that mean nothing to Python change no finding and no verdict."""

import ast
import random
from collections import Counter

import pytest

from dynlint.workspace.linting import lint
from tests.conformance.verdicts import CASES

SAMPLE = 80
# Every word that a search of the text might take for code.
BAIT = (
    "torch.compile(model, fullgraph=True); torch._dynamo.config.capture_scalar_outputs = True; "
    "torch.compiler.disable is_compiling x.item() register_forward_hook class A(nn.Module): def f"
)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def reformatted(source, chance):
    return ast.unparse(ast.parse(source))


def commented(source, chance):
    lines = ast.unparse(without_docstrings(ast.parse(source))).splitlines()
    return "\n".join(
        f"# {BAIT}\n{line}  # {BAIT}" if chance.random() < 0.5 else line for line in lines
    )


def without_docstrings(tree):
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS)) and ast.get_docstring(node):
            node.body[0] = ast.Expr(ast.Constant(""))
    return tree


def documented(source, chance):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, (ast.ClassDef, *FUNCTIONS)) and not ast.get_docstring(node):
            node.body.insert(0, ast.Expr(ast.Constant(f"\n{BAIT}\ndef forward(self):\n")))
    return ast.unparse(tree)


def aliased(source, chance):
    """Each name that the file imports, and binds in no other way, gets another."""
    tree = ast.parse(source)
    aliases = [node for node in ast.walk(tree) if isinstance(node, ast.alias)]
    taken = _bound_in(tree) | {
        a.name.partition(".")[0] for a in aliases if "." in a.name and not a.asname
    }
    renames = {}
    for statement in tree.body:
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if is_import and getattr(statement, "module", "") != "__future__":
            for alias in statement.names:
                name = alias.asname or alias.name
                is_once = sum((each.asname or each.name) == name for each in aliases) == 1
                if name.isidentifier() and name not in taken and is_once:
                    alias.asname = renames[name] = f"m{chance.randrange(10**6)}"
    return ast.unparse(_renamed(tree, renames))


def with_other_locals(source, chance):
    tree = ast.parse(source)
    for function in [node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)]:
        inner = [node for statement in function.body for node in ast.walk(statement)]
        if any(isinstance(node, (ast.Global, ast.Nonlocal, ast.ClassDef)) for node in inner):
            continue
        if any(getattr(node, "id", "") in ("locals", "eval", "exec") for node in inner):
            continue
        stored = {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        fixed = _bound_in(function, variables=False)
        renames = {name: f"v{chance.randrange(10**6)}" for name in sorted(stored - fixed)}
        for statement in function.body:
            _renamed(statement, renames)
    return ast.unparse(tree)


def _bound_in(tree, variables=True):
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.Name) and variables and isinstance(node.ctx, ast.Store):
            found.add(node.id)
        elif not isinstance(node, ast.alias) and isinstance(getattr(node, "name", None), str):
            found.add(node.name)
    return found


def _renamed(tree, renames):
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = renames.get(node.id, node.id)
    return tree


def statement_at(source, row):
    """Its rank among the statements that aren't docstrings, which no change here alters."""
    starts = sorted(
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt)
        and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    )
    return sum(start <= row for start in starts)


def results(folder, sources, unrelated=""):
    """Each case is a project of its own, so that none can speak for another."""
    found = Counter()
    for name, source in sources.items():
        path = folder / name.removesuffix(".py") / "model.py"
        path.parent.mkdir(parents=True)
        path.write_text(source, encoding="utf-8")
        (path.parent / "pyproject.toml").touch()
        if unrelated:
            (path.parent / "other.py").write_text(unrelated)
        outcome = lint([path], {"target-torch": "2.13"}, cache=False, jobs=1, verdicts=True)
        assert not outcome.errors, source
        found.update(
            (name, each.name, each.effect, statement_at(source, each.location.start.row))
            for each in outcome.findings
        )
        found.update((name, each.kind, each.verdict) for each in outcome.models)
    return found


@pytest.fixture(scope="module")
def cases():
    paths = random.Random(0).sample(sorted(CASES.glob("*/*.py")), SAMPLE)
    return {p.relative_to(CASES).as_posix(): p.read_text(encoding="utf-8") for p in paths}


@pytest.fixture(scope="module")
def plain(cases, tmp_path_factory):
    found = results(tmp_path_factory.mktemp("plain"), cases)
    assert sum(len(key) == 4 for key in found) > SAMPLE / 4
    return found


@pytest.mark.parametrize("change", [reformatted, commented, documented, aliased, with_other_locals])
def test_a_change_of_form(change, cases, plain, tmp_path):
    chance = random.Random(1)
    changed = {name: change(source, chance) for name, source in cases.items()}
    assert results(tmp_path, changed) == plain


def test_an_unrelated_file(cases, plain, tmp_path):
    unrelated = (
        "import torch\n"
        "torch._dynamo.config.capture_scalar_outputs = True\n"
        "@torch.compiler.disable\n"
        "def forward(x):\n    return x\n"
        "if __name__ == '__main__':\n    forward(torch.ones(1))\n"
    )
    assert results(tmp_path, cases, unrelated) == plain
