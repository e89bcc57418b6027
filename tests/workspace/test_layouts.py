"""Imports are followed, both ways, however a repository lays out its code."""

import os

import pytest

from dynlint.workspace.linting import lint
from tests.cli.projects import CALLER, HELPER
from tests.semantic.trees import write_tree

WORKSPACE = '[tool.uv.workspace]\nmembers = ["*"]'
GIT = {".git/keep": ""}
OTHERS = {"app/pyproject.toml": "", "app/net/__init__.py": ""}


@pytest.fixture(autouse=True)
def searching(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dynlint.workspace.callers.search.SMALL_PROJECT_BYTES", 0)


def reported(*paths, **settings):
    outcome = lint(paths, settings, cache=False)
    assert not outcome.errors
    return [os.path.relpath(finding.location.path) for finding in outcome.findings]


def assert_followed(tmp_path, files, helper, imports):
    model = "app/net/model.py"
    caller = CALLER.replace("from ops import gate", imports)
    write_tree(tmp_path, {"app/net/__init__.py": "", **files, helper: HELPER, model: caller})
    assert reported(".") == reported(helper) == [helper]
    assert reported(model, **{"follow-calls": True}) == [helper]


@pytest.mark.parametrize(
    ("files", "helper"),
    [
        ({"pyproject.toml": WORKSPACE, "core/pyproject.toml": "", **OTHERS}, "core/src/lab/ops.py"),
        ({**GIT, "core/setup.py": "", **OTHERS}, "core/lab/ops.py"),
        (
            {**GIT, "libs/a/b/pyproject.toml": "", "app/src/lab/x.py": "", **OTHERS},
            "libs/a/b/src/lab/ops.py",
        ),
        ({**GIT, ".gitmodules": "", "ext/core/.git": "gitdir: x"}, "ext/core/lab/ops.py"),
        ({"pyproject.toml": '[tool.setuptools]\npackage-dir = {"" = "code"}'}, "code/lab/ops.py"),
        ({"pyproject.toml": '[tool.setuptools.package-dir]\nlab = "code"'}, "code/ops.py"),
        ({"pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["c"]'}, "c/lab/ops.py"),
        ({"pyproject.toml": '[tool.poetry]\npackages = [{from = "c"}]'}, "c/lab/ops.py"),
        ({"pyproject.toml": '[tool.hatch.build]\npackages = ["c/lab"]'}, "c/lab/ops.py"),
        ({"pyproject.toml": '[tool.uv.sources]\nlab = {path = "ext/l"}'}, "ext/l/src/lab/ops.py"),
        ({**GIT, "requirements.txt": "-e ./ext/l[all]"}, "ext/l/lab/ops.py"),
        ({**GIT, "setup.cfg": "[options]\npackage_dir =\n  =code"}, "code/lab/ops.py"),
        ({**GIT, "setup.py": 'C = "code"\nsetup(package_dir={"lab": C})'}, "code/ops.py"),
        ({**GIT, "setup.py": 'setup(packages=find_packages("code"))'}, "code/lab/ops.py"),
    ],
)
@pytest.mark.parametrize(
    "imports", ["from lab.ops import gate", "from lab import ops\ngate = ops.gate"]
)
def test_declared_layouts(tmp_path, files, helper, imports):
    assert_followed(tmp_path, files, helper, imports)


@pytest.mark.parametrize(
    "edit",
    [
        "sys.path.insert(0, str(Path(__file__).resolve().parents[2] / 'common'))",
        "sys.path.append(os.path.join(os.path.dirname(__file__), '..', os.pardir, 'common'))",
        "sys.path.append('../../common')",
        "sys.path.append('common')",
        "os.sys.path += [os.getcwd() + '/common']",
        "top = Path(__file__).parent\ntop = top.parent.parent\nsys.path[:0] = [f'{top}/common']",
        "sys.path = [Path(sys.path[0], '../../common').as_posix()] + sys.path",
        "from sys import path as p\nfor d in ('x', 'common'):\n    p.extend([f'../../{d}'])",
        "import site, os.path as osp\nsite.addsitedir(osp.abspath('../../common'))",
        "import paths",
    ],
)
def test_edits_of_sys_path(tmp_path, edit):
    paths = "import sys\ndef add(folder):\n    sys.path.insert(0, folder)\nadd('../../common')"
    files = {**GIT, "app/net/paths.py": paths if edit == "import paths" else ""}
    imports = f"import os, sys\nfrom pathlib import Path\n{edit}\nfrom scaling import gate"
    assert_followed(tmp_path, files, "common/scaling.py", imports)


def test_a_file_s_own_edit_decides_between_namesakes(tmp_path):
    files = {**GIT, "ops.py": HELPER, "v1/ops.py": HELPER, "z.py": "import sys\nsys.path += ['v1']"}
    imports = "import sys\nsys.path.insert(0, 'v2')\nfrom ops import gate"
    assert_followed(tmp_path, files, "v2/ops.py", imports)


def test_two_siblings_with_an_equal_claim_to_a_name_are_both_left_alone(tmp_path):
    siblings = {f"{n}/{name}": HELPER for n in "ab" for name in ("setup.py", "ops.py")}
    write_tree(tmp_path, {**GIT, **OTHERS, **siblings, "app/net/model.py": CALLER})
    assert reported(".") == []


def test_a_project_below_a_folder_of_data_still_offers_its_models(tmp_path):
    files = {"data/app/pyproject.toml": "", "data/app/ops.py": HELPER, "data/app/net.py": CALLER}
    write_tree(tmp_path, {**GIT, **files})
    assert reported(".") == ["data/app/ops.py"]


def test_a_path_that_never_settles_is_given_up(tmp_path):
    doubling = "".join(f"p{n + 1} = p{n} + p{n}\n" for n in range(200))
    edit = f"import sys\np0 = 'a'\n{doubling}sys.path.append(p200)\ndef f(p): f(p); sys.path += p"
    write_tree(tmp_path, {**GIT, "model.py": edit})
    assert reported(".") == []


@pytest.mark.parametrize("helper", ["lab/ops.py", "lab/__init__.py"])
@pytest.mark.parametrize(("cwd", "sign"), [("unzipped", "notes.txt"), (".", "requirements.txt")])
def test_a_tree_with_no_marker_is_still_one_tree(tmp_path, monkeypatch, helper, cwd, sign):
    module = helper.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    files = {sign: "", helper: HELPER, "model.py": CALLER.replace("ops", module)}
    write_tree(tmp_path / "unzipped", files)
    monkeypatch.chdir(cwd)
    path = os.path.relpath(tmp_path / "unzipped" / helper)
    assert reported(".") == reported(path) == [path]
