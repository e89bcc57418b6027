"""Laws of the lattice, and that no program makes the interpreter or a rule raise."""

import ast
import copy
import itertools
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynlint.core.options import AnalysisOptions
from dynlint.infer.domain import values
from dynlint.infer.domain.lattice import is_none, join, truth
from dynlint.infer.domain.values import Const, Dict, External, Scalar, Seq, Tensor, Trait
from dynlint.infer.eval.functions import running
from dynlint.judge.unit import Analyser
from dynlint.project.root import find_project
from dynlint.source import disk
from dynlint.workspace.stack import on_deep_stack
from tests.conformance.verdicts import CASES
from tests.infer.markdown import read_snippets
from tests.infer.programs import random_program

traits = st.sampled_from([0, Trait.SIZE, Trait.READ, Trait.NUMPY, Trait.GUESSED, Trait.STATE])
leaves = st.one_of(
    st.sampled_from([values.UNMODELLED, values.ANY_INPUT, values.NONE, External("a.b")]),
    st.builds(Const, st.sampled_from([0, 1, 1.0, True, False, "", "a"])),
    st.builds(Scalar, st.sampled_from(["int", "float", "bool", "str", ""]), traits),
    st.builds(
        Tensor,
        st.none(),
        st.sampled_from(["bool", "int", "float", ""]),
        st.sampled_from([None, 0, 2]),
        traits,
    ),
)
any_value = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(
            Seq, st.sampled_from(["tuple", "list"]), st.lists(inner, max_size=3), st.none() | inner
        ),
        st.builds(Dict, st.dictionaries(st.sampled_from("ab"), inner)),
        st.builds(join, inner, inner),
    ),
    max_leaves=6,
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@seeded
@given(any_value)
def test_joining_a_value_with_its_like_changes_nothing(value):
    alike = value if isinstance(value, values.Unknown) else copy.copy(value)
    assert join(value, alike).key() == value.key()


@seeded
@given(any_value, any_value)
def test_the_order_of_a_join_does_not_matter(left, right):
    assert join(left, right).key() == join(right, left).key()


@seeded
@given(any_value, any_value)
def test_a_join_is_certain_only_of_what_holds_on_both_paths(left, right):
    for question in (truth, is_none):
        if (answer := question(join(left, right))) is not None:
            assert question(left) != (not answer) and question(right) != (not answer)


def analyse(folder, sources):
    """Fails on an internal error, and gives the number of findings."""
    (folder / "pyproject.toml").touch()
    files = {str(folder / f"m{i}.py"): source.encode() for i, source in enumerate(sources)}
    project, count = find_project(str(folder / "m0.py")), 0
    for options in (AnalysisOptions(verdicts=True), AnalysisOptions(mode="export", dynamic=True)):
        analyser = Analyser(project, options)
        for path, source in files.items():
            with disk.overlaid(files):
                analysis = on_deep_stack(lambda a=analyser, p=path: a.analyse(p))
            assert not analysis.errors, source.decode()
            count += sum(finding.effect != "unchecked" for finding in analysis.findings)
    return count


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_raise_nothing(seed, tmp_path):
    chance = random.Random(seed)
    assert analyse(tmp_path, [random_program(chance) for _ in range(25)]) > 25


class Mutation(ast.NodeTransformer):
    """Swaps some expressions for others of the same file, and drops or spreads some arguments."""

    def __init__(self, tree, chance):
        self.chance = chance
        self.spare = [copy.deepcopy(node) for node in ast.walk(tree) if _is_read(node)]

    def visit(self, node):
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        if _is_read(node) and self.chance.random() < 0.06:
            return self.chance.choice(self.spare)
        if isinstance(node, ast.Call) and node.args and self.chance.random() < 0.1:
            last = node.args.pop()
            if _is_read(last) and self.chance.random() < 0.5:
                node.args.append(ast.Starred(last, ast.Load()))
        return self.generic_visit(node)


def _is_read(node):
    parts = ast.Starred | ast.Slice | ast.FormattedValue
    is_whole = isinstance(node, ast.expr) and not isinstance(node, parts)
    if isinstance(node, ast.Tuple) and any(isinstance(each, parts) for each in node.elts):
        return False
    return is_whole and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def mutated(source, chance):
    tree = ast.parse(source)
    return ast.unparse(Mutation(tree, chance).visit(tree))


@pytest.mark.parametrize("seed", range(4))
def test_mutated_models_raise_nothing(seed, tmp_path):
    chance = random.Random(seed)
    sources = [path.read_text(encoding="utf-8") for path in sorted(CASES.glob("*/*.py"))]
    sources += [each.files["model.py"] for each in read_snippets() if "model.py" in each.files]
    assert analyse(tmp_path, [mutated(each, chance) for each in chance.sample(sources, 100)]) > 20


@pytest.mark.parametrize("seed", range(4))
def test_mutated_scripts_raise_nothing(seed, tmp_path):
    chance = random.Random(seed)
    pages = read_snippets(Path(__file__).parent.parent / "verdicts" / "pages")
    sources = [each.files["model.py"] for each in pages]
    assert analyse(tmp_path, [mutated(each, chance) for each in sources * 2]) > 10


ENDLESS = """\
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.compile(Net())(torch.ones(2)).rnn = torch.nn.GRU(2, 2)

    def forward(self, x):
        return self.rnn(Net())[0]

torch.compile(Net())(torch.ones(2))
"""


def test_an_endless_recursion_that_forks_is_soon_given_up(tmp_path, monkeypatch):
    bodies, run_body = itertools.count(), running.run_body

    def counted(*arguments):
        assert next(bodies) < 60_000
        return run_body(*arguments)

    monkeypatch.setattr(running, "run_body", counted)
    analyse(tmp_path, [ENDLESS])
    assert next(bodies) > 0
