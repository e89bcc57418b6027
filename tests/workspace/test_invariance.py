"""A file's findings are the same warm and cold, alone and batched, and for any number of jobs."""

import random

import pytest

from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in, merge
from dynlint.judge.unit import Analyser
from dynlint.project.root import Project, project_files
from dynlint.workspace.cache import files as cache_files
from dynlint.workspace.run import run
from dynlint.workspace.stack import on_deep_stack
from tests.semantic.trees import write_tree

OPTIONS = AnalysisOptions(releases=((2, 13),))
STEPS = 8
# `a` and `a.__init__` shadow each other, and `scripts.a` shadows both for its neighbours.
MODULES = ["a", "b", "a.__init__", "scripts.a", "scripts.run", "pkg.c", "pkg.d", "pkg.sub.e"]
INITS = ["pkg.__init__", "pkg.sub.__init__"]
USES = [
    ("from {module} import {name} as other", "other"),
    ("from {module} import {name} as other", "other"),
    ("import {module}", "{module}.{name}"),
    ("import {module} as lib", "lib.{name}"),
    ("from pkg import {name} as other", "other"),
    ("import pkg", "pkg.{name}"),
    ("from .{leaf} import {name} as other", "other"),
    ("from . import {leaf}", "{leaf}.{name}"),
]
EXPORTS = ["from {module} import *", "from {module} import {name}", "from . import {leaf}"]
BODIES = ["if x.sum() > 0:\n        x = -x", "print(x)", "x = x * x.max().item()", "x = x + 1"]
NET = "class Net(torch.nn.Module):\n    def forward(self, x: torch.Tensor):\n        return {}(x)\n"
CAPTURE = "torch._dynamo.config.capture_scalar_outputs = True\n"


def path_of(module):
    return module.replace(".", "/") + ".py"


def pick_target(rng):
    module = rng.choice(MODULES).removesuffix(".__init__")
    leaf = module.rpartition(".")[2]
    return {"module": module, "leaf": leaf, "name": f"in_{leaf}"}


def source_for(module, rng):
    if module in INITS:
        return "".join(rng.choice(EXPORTS).format(**pick_target(rng)) + "\n" for _ in range(4))
    if rng.random() < 0.05:
        return "def broken(:\n"
    target = pick_target(rng)
    statement, callee = (text.format(**target) for text in rng.choice(USES))
    is_lazy = rng.random() < 0.25
    name = "in_" + module.removesuffix(".__init__").rpartition(".")[2]
    return (
        f"import torch\n{'' if is_lazy else statement}\n"
        f"def {name}(x):\n    {statement if is_lazy else 'pass'}\n"
        f"    {rng.choice(BODIES)}\n    return {callee}(x)\n"
        + (NET.format(name) if rng.random() < 0.4 else "")
        + (CAPTURE if rng.random() < 0.04 else "")
    )


def mutate(root, rng):
    module = rng.choice(MODULES + INITS)
    path = root / path_of(module)
    action = rng.choice(["write", "write", "delete", "rename"]) if path.exists() else "write"
    if action == "write":
        write_tree(root, {path_of(module): source_for(module, rng)})
    elif action == "delete":
        path.unlink()
    else:
        path.replace(root / path_of(rng.choice(MODULES)))


def every_unit(files, project):
    """The answer with no search for callers at all."""
    analyser = Analyser(project, OPTIONS)
    return on_deep_stack(lambda: merge(analyser.analyse(path) for path in files))


def reported(analysis):
    """All but the fields that speak of the files that were asked for."""
    return analysis._replace(has_roots=None, sites=(), missing=())


@pytest.mark.parametrize("seed", range(6))
def test_findings_depend_only_on_the_project(tmp_path, monkeypatch, seed):
    if seed % 2:  # Trust stamps at once, as for files that were saved a while ago.
        monkeypatch.setattr(cache_files, "TICK_NANOSECONDS", 0)
    if seed:  # Search for callers, as in a large project.
        monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", 0)
    rng = random.Random(seed)
    write_tree(tmp_path, {"pyproject.toml": ""})
    write_tree(tmp_path, {path_of(name): source_for(name, rng) for name in MODULES + INITS})
    # A chain to start from, so that no seed is trivial.
    start = f"import torch\nfrom pkg.c import helper\n{NET.format('helper')}"
    write_tree(tmp_path, {"start.py": start, "pkg/c.py": "def helper(x):\n    print(x)\n"})
    project, cache_dir = Project(str(tmp_path)), str(tmp_path / ".cache")
    seen_across_files = False
    for step in range(STEPS):
        files = project_files(project)
        expected = every_unit(files, project)
        assert not expected.errors
        seen_across_files |= any(
            finding.trace and finding.trace[0].location.path != finding.location.path
            for finding in expected.findings
        )
        batches = [files, rng.sample(files, len(files) // 2), *([path] for path in files)]
        rng.shuffle(batches)
        for batch in batches:
            found = run(batch, project, OPTIONS, cache_dir=cache_dir)
            assert reported(found) == reported(located_in(expected, batch))
        lone = [rng.choice(files)]
        assert reported(run(lone, project, OPTIONS)) == reported(located_in(expected, lone))
        jobs = 2 + seed % 2 if step == seed and seed < 4 else 1
        assert run(files, project, OPTIONS, jobs=jobs) == expected
        for _ in range(rng.randint(1, 2)):
            mutate(tmp_path, rng)
    assert seen_across_files
