import pytest

from dynlint.project.root import find_project
from dynlint.semantic.resolve import Resolver
from dynlint.source import disk
from tests.semantic.trees import write_tree

TREE = {
    "pyproject.toml": "",
    "model.py": "",
    "random.py": "",
    "torch/__init__.py": "",
    "both.py": "",
    "both/__init__.py": "",
    "examples/transformers/run.py": "",
    "examples/gpt/model.py": "",
    "examples/gpt/train/run.py": "",
    "legacy/__init__.py": "",
    "legacy/layers.py": "",
    "legacy/run.py": "",
    "space/inner/ops.py": "",
    "src/pkg/__init__.py": "VERSION = 1",
    "src/pkg/onnx.py": "",
    "src/pkg/sub/__init__.py": "",
    "src/pkg/sub/net.py": "",
}


@pytest.fixture
def resolver(tmp_path):
    write_tree(tmp_path, TREE)
    return Resolver(find_project(str(tmp_path / "model.py")))


@pytest.mark.parametrize(
    ("importer", "spelling", "expected"),
    [
        ("src/pkg/sub/net.py", "..onnx", "src/pkg/onnx.py"),
        ("src/pkg/sub/net.py", ".", "src/pkg/sub/__init__.py"),
        ("src/pkg/sub/net.py", "..", "src/pkg/__init__.py"),
        ("space/inner/ops.py", ".", "space/inner"),
        ("model.py", "pkg.sub.net", "src/pkg/sub/net.py"),
        ("model.py", "space.inner", "space/inner"),
        ("model.py", "space.inner.ops", "space/inner/ops.py"),
        ("model.py", "both", "both/__init__.py"),
        ("examples/gpt/train/run.py", "model", "examples/gpt/model.py"),
        ("examples/transformers/run.py", "model", "model.py"),
        ("legacy/run.py", "layers", "legacy/layers.py"),
        ("src/pkg/__init__.py", "onnx", None),
        ("examples/transformers/run.py", "transformers", None),
        ("model.py", "random", None),
        ("model.py", "torch", None),
        ("model.py", "model.part", None),
        ("model.py", "." * 99 + "nowhere", None),
    ],
)
def test_imports_resolve_as_they_would_when_run(tmp_path, resolver, importer, spelling, expected):
    module = spelling.lstrip(".")
    found = resolver.resolve(str(tmp_path / importer), module, len(spelling) - len(module))
    assert found == (expected and str(tmp_path / expected))


def test_a_file_that_would_shadow_the_answer_is_recorded(tmp_path, resolver):
    for _memoised in range(2):
        with disk.recording() as looks:
            resolver.resolve(str(tmp_path / "examples/transformers/run.py"), "model")
        assert ("kind", str(tmp_path / "examples/model.py"), "absent") in looks


def test_only_packages_have_submodules(tmp_path, resolver):
    onnx = str(tmp_path / "src/pkg/onnx.py")
    assert resolver.submodule(str(tmp_path / "src/pkg/__init__.py"), "onnx") == onnx
    assert resolver.submodule(str(tmp_path / "space"), "inner") == str(tmp_path / "space/inner")
    assert resolver.submodule(onnx, "sub") is None


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("model.py", "model"),
        ("src/pkg/__init__.py", "pkg"),
        ("src/pkg/sub/net.py", "pkg.sub.net"),
        ("space/inner", "space.inner"),
        ("space/inner/ops.py", "space.inner.ops"),
    ],
)
def test_module_names(tmp_path, resolver, path, name):
    assert resolver.module_name(str(tmp_path / path)) == name


@pytest.mark.parametrize("init", [{}, {"pkg/__init__.py": "x = 1"}])
def test_an_unmarked_package_finds_itself_but_not_its_neighbours(tmp_path, init):
    write_tree(tmp_path, {"pkg/a.py": "", "pkg/b.py": "", "other/__init__.py": "", **init})
    importer = str(tmp_path / "pkg/a.py")
    resolver = Resolver(find_project(importer))
    assert resolver.resolve(importer, "pkg.b") == str(tmp_path / "pkg/b.py")
    assert resolver.resolve(importer, "other") is None


LIBRARIES = {
    "app/pyproject.toml": "",
    "app/model.py": "",
    "app/shadow.py": "",
    "app/data/notes.txt": "",
    "app/acme/own.py": "",
    "app/deps/shadow.py": "",
    "app/deps/data/__init__.py": "",
    "app/deps/torch/__init__.py": "",
    "app/deps/json.py": "",
    "app/deps/acme/first/__init__.py": "",
    "app/deps/vision/__init__.py": "",
    "app/deps/vision/ops/boxes.py": "",
    "app/deps/vision-0.3.1+cpu.dist-info/METADATA": "",
    "app/deps/_fast.cpython-312-x86_64-linux-gnu.so": "",
    "more/acme/second.py": "",
    "more/vision/__init__.py": "",
    "more/PIL/__init__.py": "",
    "more/pillow-11.0.0.dist-info/METADATA": "Name: pillow\nVersion: 11.0.0\n",
    "more/pillow-11.0.0.dist-info/RECORD": "PIL/__init__.py,,\n",
}


@pytest.fixture
def searching(tmp_path):
    write_tree(tmp_path, LIBRARIES)
    folders = (str(tmp_path / "app/deps"), str(tmp_path / "more"))
    return Resolver(find_project(str(tmp_path / "app"))._replace(search_paths=folders))


@pytest.mark.parametrize(
    ("importer", "module", "expected"),
    [
        ("app/model.py", "vision", "app/deps/vision/__init__.py"),
        ("app/model.py", "vision.ops.boxes", "app/deps/vision/ops/boxes.py"),
        ("app/model.py", "shadow", "app/shadow.py"),
        ("app/model.py", "data", "app/deps/data/__init__.py"),
        ("app/model.py", "acme.own", "app/acme/own.py"),
        ("app/model.py", "acme.second", "more/acme/second.py"),
        ("app/model.py", "torch", None),
        ("app/model.py", "json", None),
        ("app/deps/vision/ops/boxes.py", "shadow", "app/deps/shadow.py"),
        ("app/deps/vision/ops/boxes.py", "boxes", None),
        ("app/deps/vision/__init__.py", "model", None),
    ],
)
def test_libraries_come_after_the_project(tmp_path, searching, importer, module, expected):
    found = searching.resolve(str(tmp_path / importer), module)
    assert found == (expected and str(tmp_path / expected))


def test_a_namespace_package_spans_the_search_paths(tmp_path, searching):
    acme = searching.resolve(str(tmp_path / "app/model.py"), "acme")
    found = [searching.submodule(acme, name) for name in ("own", "first", "second", "none")]
    assert [path and searching.module_name(path) for path in found] == [
        "acme.own",
        "acme.first",
        "acme.second",
        None,
    ]
    assert [searching.is_library(path) for path in found[:3]] == [False, True, True]


def test_what_is_installed_and_at_which_version(tmp_path, searching):
    names = ("vision", "_fast", "torch", "json", "shadow", "numpy", "fast")
    importer = str(tmp_path / "app/model.py")
    assert [searching.is_installed(importer, name) for name in names] == [True] * 5 + [False] * 2
    versions = map(searching.installed_version, ("vision", "PIL", "acme"))
    assert list(versions) == ["0.3.1+cpu", "11.0.0", None]


def test_a_package_that_is_linted_where_it_is_installed_is_no_library(tmp_path, searching):
    project = searching.project._replace(root=str(tmp_path / "more/PIL"), marked=False)
    assert not Resolver(project).is_library(str(tmp_path / "more/PIL/__init__.py"))
    assert Resolver(project).is_library(str(tmp_path / "more/vision/__init__.py"))
