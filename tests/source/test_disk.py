import ast
import glob
import os
import random
from pathlib import Path

import pytest

import dynlint
from dynlint.core.options import AnalysisOptions
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.source.refusal import Unreadable
from dynlint.workspace.stack import on_deep_stack
from dynlint.workspace.tasks import Task, TaskRunner
from tests.semantic.trees import write_tree

SOURCE = Path(dynlint.__file__).parent
ANALYSING_LAYERS = ("project", "semantic", "infer", "rewrite", "api", "rules", "judge", "filter")
# The files of plugins are part of the cache's key.
EXEMPT = ("judge/registry.py",)
PURE_OS = {
    *("PathLike", "curdir", "fspath", "getcwd", "pardir", "path", "pathsep", "sep"),
    *("abspath", "basename", "commonpath", "dirname", "expanduser", "isabs", "join", "normpath"),
    *("expandvars", "normcase", "relpath", "split", "splitdrive", "splitext"),
}
DISK_MODULES = (
    *("fileinput", "glob", "importlib.metadata", "importlib.resources", "linecache", "pkgutil"),
    *("pathlib.Path", "pathlib.PosixPath", "shutil", "subprocess", "tempfile", "io.open"),
)


def direct_accesses(code):
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(ast.Name("open")):
                yield "open"
            case ast.Attribute(ast.Name("os") | ast.Attribute(ast.Name("os"), "path"), name):
                yield from {name} - PURE_OS
            case ast.Attribute(ast.Name(module), name) if f"{module}.{name}" in DISK_MODULES:
                yield name
            case ast.ImportFrom("os" | "os.path", aliases):
                yield from {each.name for each in aliases} - (PURE_OS - {"path"})
            case ast.ImportFrom(module, aliases):
                names = {module, *(f"{module}.{each.name}" for each in aliases)}
                yield from names.intersection(DISK_MODULES)
            case ast.Import(aliases):
                yield from {each.name for each in aliases}.intersection(DISK_MODULES)


def test_the_layers_that_analyse_reach_the_disk_only_through_this_module():
    paths = [path for layer in ANALYSING_LAYERS for path in (SOURCE / layer).rglob("*.py")]
    found = {
        str(path): names
        for path in paths
        if not path.as_posix().endswith(EXEMPT)
        and (names := sorted(direct_accesses(path.read_text(encoding="utf-8"))))
    }
    assert len(paths) > 200
    assert found == {}, "use dynlint.source.disk, so that the cache knows what was looked at"


@pytest.mark.parametrize(
    "code",
    [
        "open(name)",
        "os.path.isfile(name)",
        "os.listdir(name)",
        "os.environ[name]",
        "from os.path import exists",
        "from pathlib import Path",
        "pathlib.Path(name)",
        "import glob",
        "from importlib import metadata",
    ],
)
def test_each_way_round_it_is_noticed(code):
    assert list(direct_accesses(code))


def test_an_analysis_records_the_same_looks_whatever_ran_before_it(tmp_path):
    script = """
import importlib.metadata, importlib.util, torch
from pkg import *
try:
    import fused
except ImportError:
    fused = None
HAS = importlib.util.find_spec("kernels"), importlib.metadata.version("extras")
torch.compile(clip)(torch.ones(3))
"""
    files = {"pkg/__init__.py": "from .a import *\nfrom .b import *", "pkg/b.py": "other = 1"}
    files |= {"pkg/a.py": "def clip(x):\n    return x", "one.py": script, "two.py": script}
    write_tree(tmp_path, {**files, "site/extras-1.0.dist-info/METADATA": "Version: 1.0"})
    project = Project(str(tmp_path), search_paths=(str(tmp_path / "site"),))

    def looks_of_last(*names):
        runner = TaskRunner(project, AnalysisOptions(verdicts=True))
        return [on_deep_stack(lambda n=n: runner(Task(str(tmp_path / n)))) for n in names][-1].looks

    alone = looks_of_last("two.py")
    assert alone == looks_of_last("one.py", "pkg/a.py", "two.py")
    seen = {os.path.relpath(look.path, tmp_path) for look in alone}
    assert {"kernels.py", "fused.*", os.path.join("pkg", "b.py")} <= seen


def everything_seen(root, names):
    paths = [str(root / name) for name in names]
    seen = [disk.kind(path) for path in paths] + [disk.names(path) for path in paths]
    for path in paths:
        try:
            seen.append(disk.read(path, 5))
        except Unreadable as refusal:
            seen.append("too large" in refusal.message)
    return [*seen, [os.path.relpath(each, root) for each in disk.glob(str(root), "**/*.py")]]


NAMES = ["a.py", "b.txt", "d/a.py", "d/e/b.py", "f/.hidden.py", "f/c.py"]
PATHS = [*NAMES, "d", "d/e", "f", ""]


def random_tree(rng):
    return {name: rng.choice(["", "x", "y", "far too long"]) for name in rng.sample(NAMES, 4)}


@pytest.mark.parametrize("seed", range(20))
def test_whatever_changes_an_answer_changes_a_look(tmp_path, seed):
    rng = random.Random(seed)
    write_tree(tmp_path, random_tree(rng))
    asked = rng.sample(PATHS, 3)
    with disk.recording() as looks:
        before = everything_seen(tmp_path, asked)

    def hold():
        return all(disk.answer_now(question, path, 99) == said for question, path, said in looks)

    assert hold()
    write_tree(tmp_path, dict([random_tree(rng).popitem()]))
    assert not hold() or everything_seen(tmp_path, asked) == before


@pytest.mark.parametrize("seed", range(20))
def test_overlaid_files_look_like_real_ones(tmp_path, seed):
    rng = random.Random(seed)
    real, other = tmp_path / "real", tmp_path / "other"
    wanted = random_tree(rng)
    write_tree(real, wanted)
    write_tree(other, random_tree(rng))
    overlay = dict.fromkeys(str(other / name) for name in PATHS[:-1])
    overlay |= {str(other / name): text.encode() for name, text in wanted.items()}
    with disk.overlaid(overlay):
        seen = everything_seen(other, PATHS)
    assert seen == everything_seen(real, PATHS)


@pytest.mark.parametrize(
    "pattern",
    ["*", "*/", "*/*.py", "**/*.py", "d/**/b.py", "f/.*", "[ab].*", "d/e", "no/*", "d/**"],
)
def test_glob_agrees_with_python(tmp_path, pattern):
    write_tree(tmp_path, dict.fromkeys(NAMES, ""))
    expected = glob.glob(os.path.join(tmp_path, pattern), recursive=True)
    assert disk.glob(str(tmp_path), pattern) == sorted(map(os.path.normpath, expected))


def test_a_glob_over_too_many_folders_is_refused(tmp_path, monkeypatch):
    write_tree(tmp_path, dict.fromkeys(NAMES, ""))
    monkeypatch.setattr(disk, "MAX_GLOB_FOLDERS", 2)
    with pytest.raises(Unreadable, match="over 2 folders"):
        disk.glob(str(tmp_path), "**/*.py")
