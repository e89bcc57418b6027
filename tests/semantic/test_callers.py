import os
import random

import pytest

from dynlint.project.root import Project, project_files
from dynlint.semantic.resolve import Resolver
from dynlint.semantic.search.callers import Callers
from dynlint.semantic.search.computed import may_choose_code
from dynlint.semantic.search.imports import read_code, scan_imports
from dynlint.torchdb.tables import kinds
from tests.semantic.trees import write_tree

PACKAGE = {
    "pkg/__init__.py": "from .sub import *\nfrom .plain import other\n__version__ = '1'",
    "pkg/plain.py": "def other(): ...",
    "pkg/sub/__init__.py": "from .ops import helper as renamed\nfrom .ops import *",
    "pkg/sub/ops.py": "logger = make()\ndef helper(x): ...",
    "facade.py": "import pkg",
    "middle.py": "from pkg import helper\ndef wrapper(x): return helper(x)",
}


def callers_in(root):
    project = Project(str(root))
    tables = {path: scan_imports(read_code(path)) for path in project_files(project)}
    return Callers(tables, Resolver(project), lambda scan, path: scan(read_code(path)))


def callers_of_ops(root, files):
    write_tree(root, PACKAGE | files)
    found = callers_in(root).of([str(root / "pkg/sub/ops.py")])
    names = {os.path.relpath(path, root).replace(os.sep, "/") for path in found}
    return names - {"pkg/sub/ops.py", "middle.py"}


@pytest.mark.parametrize(
    "source",
    [
        "from pkg.sub.ops import helper",
        "def f():\n    from pkg import renamed",
        "from pkg import *\nhelper(1)",
        "from pkg.sub import ops",
        "import pkg.sub.ops as anything",
        "import pkg\npkg.renamed(1)",
        "import pkg.plain\npkg.sub.ops.helper(1)",
        "from pkg import sub as s\ns.helper(1)",
        "import pkg\ngetattr(pkg, 'helper')(1)",
        "import pkg\nself.lib = pkg.sub\nself.lib.helper(1)",
        "from facade import pkg\npkg.helper(1)",
        "import facade\nfacade.pkg.helper(1)",
        "from middle import wrapper",
        "import middle",
        "# Keep this import (the forward pass\n# needs it).\nfrom pkg import helper",
        "import pkg\n(pkg  # the package\n  .\n  helper)(1)",
        "import pkg\nname = 'helper'\ngetattr(pkg, name)(1)",
        "import pkg\npkg.sub.__dict__['helper'](1)",
        "import pkg\nrun(pkg.sub, 'helper')",
        "from pkg import *\nf'{f'{helper(1):{2}}'!r}'",
        "from pkg import *\n\uff48elper(1)",
        "from pkg import \uff48elper",
        "from pkg import *\nhelper(1)\ndef broken(:",
    ],
)
def test_a_file_that_can_reach_the_target_is_a_caller(tmp_path, source):
    assert callers_of_ops(tmp_path, {"user.py": source}) == {"user.py"}


@pytest.mark.parametrize(
    "source",
    [
        "from pkg import other, __version__",
        "import pkg\npkg.other()\nself.helper()  # pkg.helper",
        "from pkg import *\nlogger = make()\nother(logger)",
        "from elsewhere.ops import helper",
    ],
)
def test_using_the_rest_of_a_package_is_not_calling(tmp_path, source):
    assert callers_of_ops(tmp_path, {"user.py": source}) == set()


def test_an_init_file_with_code_of_its_own_is_a_caller(tmp_path):
    files = {
        "lib/__init__.py": "from pkg import helper, other\ndef wrap(x): return helper(x)",
        "lib/deep/inside.py": "from .. import wrap",
        "bystander.py": "from lib import other",
    }
    assert callers_of_ops(tmp_path, files) == {"lib/__init__.py", "lib/deep/inside.py"}


@pytest.mark.parametrize("seed", range(5))
def test_the_relation_does_not_depend_on_what_was_asked_before(tmp_path, seed):
    rng = random.Random(seed)
    modules = [f"p{i % 4}.m{i}" for i in range(36)]
    forms = [
        "from {m} import f{i}\nf{i}()",
        "from {p} import f{i}",
        "from {m} import *",
        "from {p} import *\nf{i}()",
        "import {p}\n{p}.f{i}()",
        "import {m}",
    ]
    files = {}
    for number, module in enumerate([*modules, *(f"p{i}.__init__" for i in range(4))]):
        picks = rng.sample(range(36), 1 if number < 36 else 6)
        lines = [rng.choice(forms).format(m=modules[i], p=f"p{i % 4}", i=i) for i in picks]
        files[module.replace(".", "/") + ".py"] = "\n".join([*lines, f"def f{number}(): ..."])
    write_tree(tmp_path, files)
    paths = [str(tmp_path / name) for name in files]
    shared = callers_in(tmp_path)
    alone = {target: callers_in(tmp_path).of([target]) for target in rng.sample(paths, 10)}
    assert any(1 < len(found) < len(paths) for found in alone.values())
    assert shared.of(alone) >= set().union(*alone.values())
    assert {target: shared.of([target]) for target in alone} == alone


@pytest.mark.parametrize("name", sorted(kinds("entry-points")))
def test_every_way_to_compile_marks_its_file_as_one_that_may_choose_code(name):
    module, _, function = name.rpartition(".")
    for code in (f"{name}(model)", f"from {module} import {function}\n"):
        assert may_choose_code(code.encode())
