import itertools
import json
import subprocess
import sys

import pytest

from dynlint.core.options import AnalysisOptions
from dynlint.project.root import find_project
from dynlint.workspace.cache import files as cache_files
from dynlint.workspace.cache import version as cache
from dynlint.workspace.run import run
from tests.semantic.trees import write_tree

OPTIONS = AnalysisOptions(releases=((2, 13),))
HELPER = "def helper(x):\n    if x.sum() > 0:\n        return x\n    return -x\n"
CAPTURE = "import torch\ntorch._dynamo.config.capture_scalar_outputs = True\n"


def model(top="from ops import helper", body="helper(x)"):
    return (
        f"import torch\n{top}\nclass Net(torch.nn.Module):\n"
        f"    def forward(self, x: torch.Tensor):\n        return {body}\n"
    )


@pytest.fixture
def root(tmp_path):
    write_tree(tmp_path, {"pyproject.toml": "", "ops.py": HELPER, "model.py": model()})
    return tmp_path


def check(root, *names, options=OPTIONS, **keywords):
    """The names of the files that hold findings."""
    files = [str(root / name) for name in names]
    analysis = run(files, find_project(files[0]), options, **keywords)
    assert not analysis.errors
    return [f.location.path[len(str(root)) + 1 :].replace("\\", "/") for f in analysis.findings]


def analysed_count(root, *names, options=OPTIONS):
    totals = [0]
    progress = lambda _, total: totals.append(total)  # noqa: E731
    check(root, *names, options=options, cache_dir=str(root / ".cache"), progress=progress)
    return totals[-1]


def test_a_helper_checked_alone_is_known_to_be_compiled(root):
    assert check(root, "ops.py") == ["ops.py"]
    (root / "model.py").unlink()
    assert check(root, "ops.py") == []


def test_other_files_are_reported_only_when_calls_are_followed(root):
    assert check(root, "model.py") == []
    assert check(root, "model.py", follow_calls=True) == ["ops.py"]


@pytest.mark.parametrize("damage", ["    x = = 1\n", "def other(:\n"])
def test_a_broken_helper_gets_only_its_syntax_error(root, damage):
    write_tree(root, {"ops.py": HELPER + damage, "model.py": model(body="print(helper(x))")})
    assert check(root, "ops.py") == ["ops.py"]
    assert check(root, "model.py", "ops.py") == ["model.py", "ops.py"]
    assert check(root, "model.py", follow_calls=True) == ["model.py"]


def test_a_caller_that_is_broken_is_not_reported(root):
    write_tree(root, {"broken.py": model() + "def ("})
    assert check(root, "ops.py") == ["ops.py"]


@pytest.mark.parametrize(
    ("user", "limit", "is_analysed"),
    [
        ("train.py", 0, True),
        ("pkg/__main__.py", 0, True),
        ("pkg/guarded.py", 0, True),
        ("pkg/module.py", 0, False),
        ("pkg/module.py", 10_000, True),
    ],
)
def test_what_may_reach_a_file_without_naming_it_is_analysed(
    root, monkeypatch, user, limit, is_analysed
):
    monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", limit)
    write_tree(root, {"pkg/__init__.py": ""})
    before = analysed_count(root, "ops.py")
    write_tree(root, {user: "if __name__ == '__main__': go()" if "guard" in user else "go()"})
    assert before >= 2 and analysed_count(root, "ops.py") == is_analysed


COMPILES = "\ndef build():\n    return torch.compile(Net())\n"
GUARD = "\nif __name__ == '__main__':\n    print('trying it')\n"
REGISTRY = "TABLE = {}\ndef register(function):\n    TABLE['it'] = function\n    return function\n"


def getting(top, helper):
    return (
        f"import importlib, torch\n{top}\nclass Net(torch.nn.Module):\n"
        f"    def __init__(self):\n        super().__init__()\n        self.helper = {helper}\n"
        f"    def forward(self, x):\n        return self.helper(x)\n{COMPILES}"
    )


HYDRA = """import hydra, torch
@hydra.main(config_path=".", config_name="config", version_base=None)
def main(cfg):
    torch.compile(hydra.utils.instantiate(cfg.model))(torch.ones(3))
main()
"""
COMPUTED = {
    "string": {"zoo/model.py": getting("", "importlib.import_module('zoo.ops').helper")},
    "prefix": {
        "zoo/names.py": "NAME = 'ops'",
        "zoo/model.py": getting(
            "from zoo.names import NAME", "importlib.import_module(f'zoo.{NAME}').helper"
        ),
    },
    "loader": {
        "zoo/load.py": "import importlib\nload = lambda name: importlib.import_module(name)",
        "zoo/model.py": getting("from zoo.load import load", "load('zoo.ops').helper"),
    },
    "loader, with no compile call": {
        "zoo/load.py": "import importlib\nload = lambda name: importlib.import_module(name)",
        "zoo/model.py": getting("from zoo.load import load", "load('zoo.ops').helper").replace(
            COMPILES, ""
        ),
    },
    "registry": {
        "zoo/table.py": REGISTRY,
        "zoo/__init__.py": "from zoo import ops",
        "zoo/ops.py": f"from zoo.table import register\n@register\n{HELPER}",
        "zoo/model.py": getting("from zoo.table import TABLE", "TABLE['it']")
        + "FAST = build()(torch.ones(3))",
    },
    "config": {
        "zoo/ops.py": f"{HELPER}def build():\n    return helper\n",
        "config.yaml": "model:\n  _target_: zoo.ops.build\n",
        "train.py": HYDRA,
    },
}


BY_A_PROGRAM = {
    "a loader, given a bare word": {
        "load.py": "import importlib\nload = lambda *w: importlib.import_module('.'.join(w))",
        "train.py": getting("from load import load", "load('zoo', 'ops').helper"),
    },
    "a loader, given a config's value": {
        "run.json": '{"module": "zoo.ops"}',
        "train.py": getting(
            "import json", "importlib.import_module(json.load(open('run.json'))['module']).helper"
        )
        + "build()(torch.ones(3))",
    },
    "a registry, filled by a package": {
        "table.py": REGISTRY,
        "zoo/__init__.py": "from zoo import ops",
        "zoo/other.py": "",
        "zoo/ops.py": f"from table import register\n@register\n{HELPER}",
        "train.py": getting("import zoo.other\nfrom table import TABLE", "TABLE['it']")
        + "build()(torch.ones(3))",
    },
}


@pytest.mark.parametrize(
    ("way", "guard"),
    [*itertools.product(COMPUTED, ["", GUARD]), *itertools.product(BY_A_PROGRAM, [""])],
)
def test_a_file_that_is_reached_by_a_computed_name_has_its_findings_alone(
    tmp_path, monkeypatch, way, guard
):
    monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", 0)
    files = {"pyproject.toml": "", "zoo/__init__.py": "", "zoo/ops.py": HELPER}
    files |= (COMPUTED | BY_A_PROGRAM)[way]
    write_tree(tmp_path, {**files, "zoo/ops.py": files["zoo/ops.py"] + guard})
    together = check(tmp_path, *(name for name in files if name.endswith(".py")))
    assert check(tmp_path, "zoo/ops.py") == together == ["zoo/ops.py"]


@pytest.mark.parametrize("ending", [GUARD, "\nfor step in range(3):\n    helper(step)\n"])
def test_naming_a_program_analyses_only_the_siblings_that_import_it(root, ending):
    write_tree(root, {"train.py": HELPER + ending, "sample.py": model() + COMPILES + GUARD})
    assert analysed_count(root, "train.py") == 1
    write_tree(root, {"bench.py": model("from train import helper") + GUARD})
    assert analysed_count(root, "train.py") == 1
    assert check(root, "train.py") == ["train.py"]


@pytest.mark.parametrize("top", ["", "import importlib", "from tools import plugin"])
def test_a_program_that_cannot_reach_a_file_is_not_analysed_for_it(root, monkeypatch, top):
    monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", 0)
    tools = "import importlib\nplugin = importlib.import_module"
    write_tree(root, {"bin/tools.py": tools, "bin/train.py": model(top, "x") + COMPILES + GUARD})
    assert analysed_count(root, "ops.py") == 2


def test_a_fault_in_a_file_that_does_not_reach_the_given_ones_is_not_theirs(root, tmp_path_factory):
    plugin = tmp_path_factory.mktemp("plugin")
    rule = "rule = Rule('OWN1', 'own', 'Fails.')\nrule.on_call('torch.erf')(lambda _: 1 / 0)"
    write_tree(plugin, {"own.py": f"from dynlint.api import Rule\n{rule}"})
    write_tree(root, {"other.py": model("", "torch.erf(x)")})
    options = OPTIONS._replace(plugins=(str(plugin),))
    assert check(root, "ops.py", options=options) == ["ops.py"]
    assert run([str(root / "other.py")], find_project(str(root)), options).errors


def test_a_notebook_can_be_the_caller(root):
    cells = [{"cell_type": "code", "source": (root / "model.py").read_text()}]
    (root / "model.py").unlink()
    write_tree(root, {"try.ipynb": json.dumps({"cells": cells})})
    assert check(root, "ops.py") == ["ops.py"]


def test_an_ignored_caller_counts_neither_alone_nor_in_a_batch(root):
    write_tree(root, {".gitignore": "model.py\n"})
    assert check(root, "ops.py") == check(root, "ops.py", "model.py") == []


def test_a_package_in_an_ignored_folder_keeps_its_own_callers(root):
    package = {"__init__.py": "", "ops.py": HELPER, "net.py": model("from pkg.ops import helper")}
    write_tree(root / "vendor/pkg", package)
    write_tree(root, {".gitignore": "vendor/\n"})
    assert check(root, "vendor/pkg/ops.py") == ["vendor/pkg/ops.py"]


def test_an_entry_point_makes_its_file_a_caller(root):
    write_tree(
        root, {"model.py": "from ops import helper\ndef step(x):\n    return helper(x.abs())"}
    )
    assert check(root, "ops.py") == []
    assert check(root, "ops.py", options=OPTIONS._replace(entry_points=("model.step",))) == [
        "ops.py"
    ]


def test_unsaved_text_stands_in_for_a_caller_and_leaves_the_cache_true(root):
    cached = {"cache_dir": str(root / ".cache")}
    edited = {str(root / "model.py"): model(body="x").encode()}
    assert check(root, "ops.py", overrides=edited, **cached) == []
    assert check(root, "ops.py", **cached) == ["ops.py"]
    new = {str(root / "new.py"): model().encode()}
    assert check(root, "ops.py", overrides=edited | new, **cached) == ["ops.py"]


@pytest.mark.parametrize(
    ("setter", "applies"),
    [("__init__.py", True), ("train.py", False), ("nested/__init__.py", False)],
)
def test_only_a_flag_of_the_model_s_own_package_holds_for_it(root, setter, applies):
    write_tree(root, {"model.py": model(body="x * x.max().item()"), "nested/pyproject.toml": ""})
    cached = {"cache_dir": str(root / ".cache")}
    assert check(root, "model.py", **cached) == ["model.py"]
    write_tree(root, {setter: CAPTURE})
    assert check(root, "model.py", **cached) == ([] if applies else ["model.py"])


def test_only_units_that_read_an_edited_definition_run_again(root):
    helper = f"import torch\n\n\n{HELPER}\n\ndef spare(): pass\n"
    write_tree(root, {"other.py": model("", "x"), "ops.py": helper})
    names = ("model.py", "ops.py", "other.py")
    assert [analysed_count(root, *names), analysed_count(root, *names)] == [3, 0]
    write_tree(root, {"ops.py": "\n" + helper.replace("pass", "return 1")})
    assert analysed_count(root, *names) == 1
    write_tree(root, {"ops.py": helper.replace("-x", "x")})
    assert analysed_count(root, *names) == 2


def test_a_change_to_dynlint_or_a_plugin_empties_the_cache(root, monkeypatch, tmp_path_factory):
    code, plugin = tmp_path_factory.mktemp("code"), tmp_path_factory.mktemp("plugin")
    monkeypatch.setattr(cache.dynlint, "__file__", str(code / "__init__.py"))
    rule = "from dynlint.api import Rule\nrule = Rule('OWN1', 'own', None)"
    write_tree(plugin, {"own.py": rule})
    options = OPTIONS._replace(plugins=(str(plugin),))
    for folder, name in ((code, "table.toml"), (plugin, "mine.py")):
        for text in ("a = 1", "a = 2"):
            write_tree(folder, {name: text})
            assert [analysed_count(root, "model.py", options=options) for _ in range(2)] == [2, 0]


def test_a_warm_run_neither_parses_nor_imports_the_interpreter(root, monkeypatch):
    write_tree(root, {"train.py": CAPTURE})
    monkeypatch.setattr(cache_files, "TICK_NANOSECONDS", -(10**12))
    assert analysed_count(root, "model.py", "ops.py") == 3
    script = (
        "import ast, os, sys\n"
        "from dynlint.core.options import AnalysisOptions\n"
        "from dynlint.workspace.run import run\n"
        "from dynlint.project.root import find_project\n"
        "ast.parse = None\n"
        "files = [os.path.abspath(name) for name in ('model.py', 'ops.py')]\n"
        f"found = run(files, find_project(files[0]), AnalysisOptions({OPTIONS.releases}), "
        "cache_dir='.cache')\n"
        "print(len(found.findings), [name for name in sys.modules if 'dynlint.infer' in name])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("1 []", "")


def test_workers_that_fail_become_internal_errors_and_are_not_cached(root, monkeypatch):
    files = [str(root / "model.py"), str(root / "ops.py")]

    def refuse(*arguments):
        raise OSError("no more processes")

    with monkeypatch.context() as patch:
        patch.setattr("dynlint.workspace.parallel.workers.ProcessPoolExecutor", refuse)
        analysis = run(
            files, find_project(files[0]), OPTIONS, jobs=2, cache_dir=str(root / ".cache")
        )
    assert [error.path for error in analysis.errors] == files
    assert analysed_count(root, "model.py", "ops.py") == 2
