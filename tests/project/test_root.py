import os

import pytest

from dynlint.project.root import Project, find_project, project_files, split_by_scope
from tests.semantic.trees import write_tree


@pytest.mark.parametrize("marker", ["pyproject.toml", "dynlint.toml", ".git", ".git/HEAD"])
def test_the_nearest_marker_wins(tmp_path, marker):
    write_tree(tmp_path, {"pyproject.toml": "", f"inner/{marker}": "", "inner/pkg/a.py": ""})
    assert find_project(str(tmp_path / "inner/pkg/a.py")) == Project(str(tmp_path / "inner"))


def test_without_a_marker_the_top_package_is_the_project(tmp_path):
    write_tree(tmp_path, {"pkg/__init__.py": "", "pkg/plain/sub/__init__.py": "", "other.py": ""})
    project = find_project(str(tmp_path / "pkg/plain/sub/a.py"))
    assert project == Project(str(tmp_path / "pkg"), marked=False)


def test_a_loose_script_knows_only_its_own_folder(tmp_path):
    write_tree(tmp_path, {"a.py": "", "b.py": "", "downloads/c.py": ""})
    files = project_files(find_project(str(tmp_path / "a.py")))
    assert [os.path.basename(path) for path in files] == ["a.py", "b.py"]


@pytest.mark.parametrize("folder", ["env/lib/site-packages", ".cache/sources", "venv/src"])
def test_an_installed_package_is_no_part_of_the_project_around_it(tmp_path, folder):
    write_tree(tmp_path, {".git": "", "venv/pyvenv.cfg": "", f"{folder}/pkg/__init__.py": ""})
    assert find_project(str(tmp_path / folder / "pkg/a.py")).root == str(tmp_path / folder / "pkg")


def test_a_repository_of_dotfiles_is_not_a_project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write_tree(tmp_path, {".git": "", "scratch/a.py": ""})
    assert not find_project(str(tmp_path / "scratch/a.py")).recursive


def test_files_in_an_ignored_folder_are_scoped_to_their_own_package(tmp_path):
    names = ["deep/er/a.py", "top.py", "vendor/pkg/sub/b.py"]
    tree = {"pyproject.toml": "", ".gitignore": "vendor/\n", "vendor/pkg/__init__.py": ""}
    write_tree(tmp_path, tree | dict.fromkeys(names, ""))
    a, top, b = (str(tmp_path / name) for name in names)
    project = find_project(b)
    assert split_by_scope([a, top, b], project) == {
        project: [a, top],
        Project(str(tmp_path / "vendor/pkg"), marked=False): [b],
    }
