import pytest

from dynlint.project.root import find_project
from dynlint.semantic.resolve import Resolver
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
    found, _ = resolver.resolve(str(tmp_path / importer), module, len(spelling) - len(module))
    assert found == (expected and str(tmp_path / expected))


def test_a_file_that_would_shadow_the_answer_is_among_the_probes(tmp_path, resolver):
    for _memoised in range(2):
        _, probed = resolver.resolve(str(tmp_path / "examples/transformers/run.py"), "model")
        assert str(tmp_path / "examples/model.py") in probed


def test_only_packages_have_submodules(tmp_path, resolver):
    onnx = str(tmp_path / "src/pkg/onnx.py")
    assert resolver.submodule(str(tmp_path / "src/pkg/__init__.py"), "onnx")[0] == onnx
    assert resolver.submodule(str(tmp_path / "space"), "inner")[0] == str(tmp_path / "space/inner")
    assert resolver.submodule(onnx, "sub")[0] is None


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
    assert resolver.resolve(importer, "pkg.b")[0] == str(tmp_path / "pkg/b.py")
    assert resolver.resolve(importer, "other")[0] is None
