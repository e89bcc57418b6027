"""A folder of many projects gives the same result in workers, and frees each project's trees."""

import gc
import os
import weakref

from dynlint.workspace import garbage
from dynlint.workspace.linting import lint
from tests.cli.projects import CALLER, HELPER
from tests.semantic.trees import write_tree


def lay_out(root, monkeypatch):
    monkeypatch.chdir(root)
    for name in "abc":
        write_tree(root / name, {"pyproject.toml": "", "ops.py": HELPER})
    write_tree(root / "a", {"model.py": CALLER})
    write_tree(root / "c", {"model.py": CALLER, "bad.py": "def ("})
    return ["a/ops.py", "b/ops.py", "c/bad.py"]


def test_projects_in_workers_give_what_one_process_gives(tmp_path, monkeypatch):
    paths = lay_out(tmp_path, monkeypatch)
    alone = lint(paths, cache=False, jobs=1)
    assert [os.path.relpath(each.location.path) for each in alone.findings] == paths[::2]
    monkeypatch.setattr("dynlint.workspace.run.run", None)  # Only a worker still has it.
    spread = lint(paths, {"cache-dir": "kept"}, jobs=2)
    assert (spread.findings, spread.unchecked) == (alone.findings, 1)
    assert (tmp_path / "kept").is_dir()


def test_a_project_whose_worker_failed_is_still_checked(tmp_path, monkeypatch):
    paths = lay_out(tmp_path, monkeypatch)
    monkeypatch.setattr(
        "dynlint.workspace.parallel.projects._runner", int
    )  # It raises in the worker.
    assert lint(paths, cache=False, jobs=2).findings == lint(paths, cache=False, jobs=1).findings


def test_what_a_project_leaves_is_freed_before_the_next(monkeypatch):
    class Tree(list):
        pass

    monkeypatch.setattr(garbage, "_BLOCKS_BEFORE_FULL", 0)
    monkeypatch.setattr(garbage, "_GROWTH_BEFORE_FULL", 1)  # Earlier tests leave a large heap.
    gc.collect()
    left = []
    with garbage.rare_collections():
        for project in garbage.swept("ab"):
            if project == "a":
                left.append(weakref.ref(tree := Tree([each] for each in range(50_000))))
                garbage.free_later(tree)
                del tree
        assert left[0]() is None
