import os
import random
import subprocess

import pytest

from dynlint.source.discover import walk
from dynlint.source.patterns import Patterns


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def found(root, folder=""):
    return [os.path.relpath(path, root) for path in walk(str(root / folder))]


def test_environments_caches_and_links_to_folders_are_skipped(tmp_path):
    make(tmp_path, "a.py", "b/c.ipynb", "b/D.PY", "b/._c.py", "notes.txt", "venv/tool.py")
    make(tmp_path, ".tox/a.py", "node_modules/a.py", "lib/site-packages/a.py")
    make(tmp_path, "env/pyvenv.cfg", "env/a.py", "conda/conda-meta/history", "conda/a.py")
    (tmp_path / "b/up").symlink_to("..")
    (tmp_path / "loop.py").symlink_to("loop.py")
    assert found(tmp_path) == ["a.py", "b/D.PY", "b/c.ipynb", "venv/tool.py"]
    assert found(tmp_path, "env") == ["env/a.py"]


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("git_answers", [True, False])
def test_ignore_files_above_the_folder_apply_unless_they_ignore_it(tmp_path, git_answers):
    make(tmp_path, ".git/keep", "src/a.py", "src/a_pb2.py", "build/lib/a_pb2.py")
    if git_answers:
        git(tmp_path, "init")
    (tmp_path / ".gitignore").write_bytes(b"\xef\xbb\xbf*_pb2.py  \r\n# note\r\n/build/\r\n")
    assert found(tmp_path, "src") == ["src/a.py"]
    assert found(tmp_path, "build") == found(tmp_path, "build/lib") == ["build/lib/a_pb2.py"]


def test_a_tracked_file_is_never_ignored_in_any_repository_of_the_tree(tmp_path, monkeypatch):
    make(tmp_path, "models/kept.py", "models/draft.py", "sub/models/own.py", "sub/a_old.py")
    make(tmp_path, "sub/b_old.py")
    (tmp_path / ".gitignore").write_text("models/")
    (tmp_path / "sub/.gitignore").write_text("*_old.py")
    for folder, name in ((tmp_path, "models/kept.py"), (tmp_path / "sub", "a_old.py")):
        git(folder, "init")
        git(folder, "add", "--force", name)
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / ".git/index"))  # As in a hook.
    assert found(tmp_path) == ["models/kept.py", "sub/a_old.py", "sub/models/own.py"]
    assert found(tmp_path, "models") == ["models/kept.py"]


def test_asking_git_runs_nothing_that_the_repository_names(tmp_path):
    make(tmp_path, "a.py")
    git(tmp_path, "init")
    git(tmp_path, "add", "a.py")
    git(tmp_path, "config", "core.fsmonitor", "touch ran")
    assert found(tmp_path) == ["a.py"] and not (tmp_path / "ran").exists()


def test_patterns_mean_what_they_do_to_git_where_pathspec_alone_differs():
    assert Patterns(["b", "!a"]).covers("a/b/x.py")
    assert not Patterns(["a/**/"]).covers("a/x.py")
    assert Patterns(["v[[:digit:]].py"]).covers("v1.py")
    assert not Patterns(["!", "[b-a]", "x\\"]).covers("x")


@pytest.mark.parametrize("git_answers", [True, False])
def test_a_walk_agrees_with_git(tmp_path, monkeypatch, git_answers):
    if not git_answers:
        monkeypatch.setattr("dynlint.source.ignores._ask_git", lambda *_: None)
    folders = ["", "a/", "a/b/", "b/", "b/a/", "a/b/c/"]
    make(tmp_path, *(f"{folder}{name}.py" for folder in folders for name in ("a", "b1", "[c]")))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    parts = [
        "a",
        "b",
        "*",
        "**",
        "*.py",
        "a.py",
        "b?.py",
        "[ab]*",
        "[!a]*.py",
        r"\[c\].py",
    ]
    listing = ["git", "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", "*.py"]
    rng = random.Random(0)

    def pattern():
        body = "/".join(rng.choices(parts, k=rng.choice([1, 1, 2, 3])))
        return rng.choice(["", "", "!", "/", "!/"]) + body + rng.choice(["", "", "/"])

    for _ in range(80):
        ignores = {folder: "\n".join(pattern() for _ in range(3)) for folder in ("", "a")}
        for folder, text in ignores.items():
            (tmp_path / folder / ".gitignore").write_text(text)
        listed = subprocess.check_output(listing, cwd=tmp_path, text=True).split("\0")[:-1]
        assert found(tmp_path) == sorted(listed), ignores
