import os
import random
import subprocess

from dynlint.source.discover import walk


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


def test_ignore_files_above_the_folder_apply_unless_they_ignore_it(tmp_path):
    make(tmp_path, ".git/HEAD", "src/a.py", "src/a_pb2.py", "build/lib/a_pb2.py")
    (tmp_path / ".gitignore").write_bytes(b"\xef\xbb\xbf*_pb2.py  \r\n# note\r\n/build/\r\n")
    assert found(tmp_path, "src") == ["src/a.py"]
    assert found(tmp_path, "build/lib") == ["build/lib/a_pb2.py"]


def test_a_walk_agrees_with_git(tmp_path):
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
        "[b-a]",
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
