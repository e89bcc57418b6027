import os
import shutil
import sys

import pytest

from dynlint.core.errors import UsageError
from dynlint.project.settings import SettingsFinder
from dynlint.semantic.resolve import Resolver
from tests.semantic.trees import write_tree

SITE = "lib/python3.12/site-packages"


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    write_tree(tmp_path, {"app/.git/keep": "", "app/model.py": "", "base/condabin/conda": ""})
    for name in ("active", "conda", "base", "app/.venv"):
        write_tree(tmp_path / name, {f"{SITE}/torch/__init__.py": "", "bin/python": ""})
    write_tree(tmp_path, {f"hook/{SITE}/dynlint/__init__.py": ""})
    monkeypatch.chdir(tmp_path / "app")


def settings(**flags):
    return SettingsFinder(flags).for_folder(os.getcwd())


@pytest.mark.parametrize(
    ("variables", "has_local", "chosen"),
    [
        ({}, True, "app/.venv"),
        ({}, False, None),
        ({"VIRTUAL_ENV": "active", "CONDA_PREFIX": "conda"}, True, "active"),
        ({"VIRTUAL_ENV": "deleted"}, True, "app/.venv"),
        ({"CONDA_PREFIX": "conda"}, True, "conda"),
        ({"CONDA_PREFIX": "base"}, True, "app/.venv"),
        ({"CONDA_PREFIX": "base"}, False, "base"),
        ({"VIRTUAL_ENV": "hook", "PRE_COMMIT": "1"}, True, "app/.venv"),
        ({"VIRTUAL_ENV": "hook", "PRE_COMMIT": "1", "CONDA_PREFIX": "conda"}, False, "conda"),
        ({"VIRTUAL_ENV": "hook", "PRE_COMMIT": "1"}, False, None),
        ({"VIRTUAL_ENV": "active", "PRE_COMMIT": "1"}, False, "active"),
    ],
)
def test_the_project_s_environment_is_found(tmp_path, monkeypatch, variables, has_local, chosen):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(tmp_path / value))
    if not has_local:
        os.rename(".venv", ".old")
    assert settings().project.search_paths == ((str(tmp_path / chosen / SITE),) if chosen else ())


def test_the_environment_that_runs_dynlint_gives_way_to_the_project_s(tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "active"))
    assert settings().environment.name == str(tmp_path / "app/.venv")


@pytest.mark.parametrize("given", ["../conda", "../conda/bin/python", f"../conda/{SITE}"])
def test_an_environment_may_be_named(tmp_path, given):
    assert settings(python=given).project.search_paths == (str(tmp_path / "conda" / SITE),)


def test_naming_folders_or_none_stops_the_search(tmp_path):
    assert settings(python="none").project.search_paths == ()
    named = settings(**{"search-paths": ["../hook"]})
    assert named.project.search_paths == (str(tmp_path / "hook"),)


@pytest.mark.parametrize(("given", "cause"), [("absent", "does not exist"), (".git", "is not a")])
def test_a_wrong_environment_is_an_error(given, cause):
    with pytest.raises(UsageError, match=f"--python: .*{cause}"):
        settings(python=given)


def test_windows_layouts_and_inherited_packages(tmp_path):
    config = f"home = {tmp_path / 'base/bin'}\ninclude-system-site-packages = true\n"
    write_tree(tmp_path / "win", {"pyvenv.cfg": config, "Lib/site-packages/a.py": ""})
    write_tree(tmp_path / "win", {"Scripts/python.exe": ""})
    found = settings(python="../win/Scripts/python.exe").project.search_paths
    assert found == (str(tmp_path / "win/Lib/site-packages"), str(tmp_path / "base" / SITE))


def test_editable_installs_are_followed_and_the_project_s_own_is_no_library(tmp_path):
    sources = {
        "own": "app/code/own/__init__.py",
        "renamed.ops": "app/impl/ops.py",
        "forked": "fork/src/forked/__init__.py",
        "mapped.ops": "elsewhere/python/ops.py",
        "mapped.extra": "elsewhere/more/__init__.py",
        "single": "elsewhere/single.py",
        "cloned": "app/.venv/src/cloned/cloned.py",
    }
    write_tree(tmp_path, dict.fromkeys([*sources.values(), "elsewhere/python/__init__.py"], ""))
    folders = {
        "renamed": "app/impl",
        "mapped": "elsewhere/python",
        "mapped.extra": "elsewhere/more",
    }
    mapping = {name: str(tmp_path / folder) for name, folder in folders.items()}
    single = str(tmp_path / sources["single"])
    installed = {
        "a.pth": f"# note\n{tmp_path / 'app/code'}\r\n{tmp_path / 'fork/src'}\n/no/such\n",
        "b.pth": "../../../src/cloned",
        "__editable__.m.pth": "import __editable___m_finder; __editable___m_finder.install()",
        "__editable___m_finder.py": f"raise SystemExit\nMAPPING: dict[str, str] = {mapping!r}",
        "s.pth": "import _editable_impl_s",
        "_editable_impl_s.py": f"F.map_module('single', {single!r})",
    }
    write_tree(tmp_path / "app/.venv" / SITE, installed)
    resolver, importer = Resolver(settings().project), str(tmp_path / "app/model.py")
    for name, path in sources.items():
        found = resolver.resolve(importer, name)
        assert found == str(tmp_path / path)
        assert resolver.is_library(found) is (name not in ("own", "renamed.ops"))
        assert not resolver.is_library(found) or resolver.module_name(found) == name
    package = resolver.resolve(importer, "mapped")
    assert resolver.submodule(package, "extra") == str(tmp_path / sources["mapped.extra"])


def add_python(folder, site=f"{SITE}/torch/__init__.py"):
    write_tree(folder, {site: "", "bin/python3": ""})
    (folder / "bin/python3").chmod(0o755)


@pytest.mark.parametrize(
    ("files", "variable", "chosen"),
    [
        ({"pyenv/version": "3.12.1\n"}, "", "3.12.1"),
        ({"pyenv/version": "3.12.1", ".python-version": "# ours\r\n3.12\r\n"}, "", "3.12.10"),
        ({".python-version": "3.12.1", "app/.python-version": "gone\nwork"}, "", "work"),
        ({"app/.python-version": "work"}, "python-3.12.9:work", "3.12.9"),
        ({}, "", "../../conda"),
    ],
)
@pytest.mark.parametrize("flags", [{}, {"python": "python3"}])
def test_a_pyenv_shim_stands_for_the_version_that_it_selects(
    tmp_path, monkeypatch, files, variable, chosen, flags
):
    shutil.rmtree(tmp_path / "app/.venv")
    for name in ("3.12.1", "3.12.9", "3.12.10", "work", "../../conda"):
        add_python(tmp_path / "pyenv/versions" / name)
    write_tree(tmp_path, {**files, "pyenv/shims/python3": "exit 1"})
    (tmp_path / "pyenv/shims/python3").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/pyenv/shims{os.pathsep}{tmp_path}/conda/bin")
    monkeypatch.setenv("PYENV_VERSION", variable)
    expected = os.path.normpath(tmp_path / "pyenv/versions" / chosen)
    assert settings(**flags).environment.name == expected


def test_a_shim_for_a_version_that_is_not_installed_is_named(tmp_path):
    write_tree(tmp_path, {"pyenv/shims/python": "", "pyenv/versions/a/x": "", "pyenv/version": "4"})
    with pytest.raises(UsageError, match="pyenv has no python for the selected version, 4"):
        settings(python="../pyenv/shims/python")


@pytest.mark.parametrize(
    ("inherits", "switched_off", "order"),
    [
        (None, "", ["user", "conda"]),
        (None, "1", ["conda"]),
        ("true", "", ["active", "user", "conda"]),
        ("false", "", ["active"]),
    ],
)
def test_the_user_s_packages_count_where_python_uses_them(
    tmp_path, monkeypatch, inherits, switched_off, order
):
    write_tree(tmp_path / "user", {f"{SITE}/a.py": "", "lib/python3.9/site-packages/a.py": ""})
    described = f"home = {tmp_path}/conda/bin\ninclude-system-site-packages = {inherits}\n"
    write_tree(tmp_path, {"active/pyvenv.cfg": described})
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    monkeypatch.setenv("PYTHONNOUSERSITE", switched_off)
    found = settings(python=f"../{'active' if inherits else 'conda'}").project.search_paths
    assert found == tuple(str(tmp_path / name / SITE) for name in order)


def test_torch_among_the_user_s_packages_makes_the_plain_python_count(tmp_path, monkeypatch):
    shutil.rmtree(tmp_path / "app/.venv")
    add_python(tmp_path / "system", f"{SITE}/pip/__init__.py")
    monkeypatch.setenv("PATH", str(tmp_path / "system/bin"))
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    assert settings().environment is None
    write_tree(tmp_path / "user", {f"{SITE}/torch-2.7.1.dist-info/METADATA": ""})
    assert settings().target.releases == ((2, 7),)
