import os
import random
from pathlib import Path

import pytest

from dynlint.core.errors import UsageError
from dynlint.core.options import AnalysisOptions, Hints
from dynlint.project.keys import KEYS
from dynlint.project.paths import expand
from dynlint.project.settings import SettingsFinder

EVERYTHING = """[tool.dynlint]
target-torch = 2.10
mode = "Export"
dynamic = true
dynamo-flags = "torch._dynamo.config.allow_rnn"
roots = "explicit"
entry-points = ["pkg.model:Net.generate"]

[tool.dynlint.hints]
module-bases = ["lib.Base"]
"""


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


def write(name, content=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def settings(path="model.py", flags=None, **options):
    return SettingsFinder(flags or {}, **options).for_file(os.path.abspath(path))


def files(*paths, **flags):
    finder = SettingsFinder({key.replace("_", "-"): value for key, value in flags.items()})
    return [os.path.relpath(path) for path in expand(paths, finder).files]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", ["pyproject.toml", "dynlint.toml"])
def test_settings_are_read_however_they_are_saved(name, encoding, line_end):
    write(name, EVERYTHING.replace("\n", line_end).encode(encoding))
    assert settings().options == AnalysisOptions(
        releases=((2, 10),),
        mode="export",
        dynamic=True,
        dynamo_flags=("allow_rnn",),
        roots="explicit",
        entry_points=("pkg.model.Net.generate",),
        hints=Hints(module_bases=("lib.Base",)),
    )


def test_the_nearest_file_holds_and_flags_win_over_it():
    write("pyproject.toml", '[tool.dynlint]\nmode = "export"\ndynamic = true')
    write("a/dynlint.toml", 'mode = "fullgraph"')
    write("b/pyproject.toml", "{{ a template, not TOML }}  # dynlint")
    assert settings("a/deep/model.py").options[1:3] == ("fullgraph", False)
    assert settings("b/model.py").options[1:3] == ("export", True)
    assert settings(flags={"dynamic": False}).options[1:3] == ("export", False)
    assert settings(config="a/dynlint.toml").options.mode == "fullgraph"
    assert settings(isolated=True).options == AnalysisOptions()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[tool.dynlint]\ntarget_torch = '2.4'", "'target_torch'; did you mean 'target-torch'"),
        ("[tool.dynlint]\nSelect = []", "did you mean 'select'"),
        ("[tool.dynlint]\nmode = 'fulgraph'", "mode: .*did you mean 'fullgraph'"),
        ("[tool.dynlint]\ndynamic = 'yes'", "dynamic: expected true or false"),
        ("[tool.dynlint]\nselect = [101]", "select: expected a list"),
        ("[tool.dynlint]\ntarget-torch = 'latest'", "target-torch: expected a release"),
        ("[tool.dynlint]\ntarget-torch = '1.13'", "admits no release"),
        ("[tool.dynlint]\ndynamo-flags = ['capture_scalars']", "mean 'capture_scalar_outputs'"),
        ("[tool.dynlint]\nhints.opaqe = []", "hints: .*did you mean 'opaque'"),
        ("[tool.dynlint]\nentry-points = ['a/b.py']", "dotted name"),
        ("[tool.dynlint]\nplugins = ['./absent']", "is not a folder"),
        ("[tool.dynlint]\nper-file-ignores = []", "expected a table"),
        ("[tool.Dynlint]", r"did you mean \[tool.dynlint\]"),
        ("[dynlint]", r"did you mean \[tool.dynlint\]"),
        ("[tool]\ndynlint = 3", "must be a table"),
        ("[tool.dynlint]\nselect = [", "not valid TOML"),
        ("[tool.dynlint]".encode("utf-16"), "UTF-16"),
        (b"[tool.dynlint]\n# caf\xe9", "line 2 is not UTF-8"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_cure(content, message):
    write("pyproject.toml", content)
    with pytest.raises(UsageError, match=f"pyproject.toml: .*{message}"):
        settings()


def test_a_bad_flag_is_named_as_it_was_typed():
    with pytest.raises(UsageError, match=r"^--dynamo-flag: .*'allow_rnn'"):
        settings(flags={"dynamo-flags": ["allow-rn"]})


@pytest.mark.parametrize("pattern", ["vendor", "vendor/", "./vendor", "vendor/**", r"vendor\*"])
def test_excludes_hold_for_named_files_only_when_forced(pattern):
    write("dynlint.toml", f"exclude = ['{pattern}']")
    write("vendor/lib/pyproject.toml", "[tool.dynlint]")
    for name in ("model.py", "vendor/lib/a.py", ".hidden/a.py"):
        write(name)
    assert files(".") == ["model.py"]
    assert files("vendor/lib/a.py") == ["vendor/lib/a.py"]
    assert files("vendor/lib/a.py", ".hidden/a.py", "model.py", force_exclude=True) == ["model.py"]


def test_a_settings_file_kept_aside_speaks_of_the_working_folder(monkeypatch):
    write("ci/lint.toml", "exclude = ['/vendor']")
    write("lint.toml", "exclude = ['/vendor']")
    vendor = os.path.abspath("vendor")
    assert settings(config="ci/lint.toml").excludes(vendor, is_folder=True)
    monkeypatch.chdir("ci")
    assert settings(config="../lint.toml").excludes(vendor, is_folder=True)


def test_excludes_never_match_the_folders_above_the_project(monkeypatch):
    write(".cache/build/repo/.git/HEAD")
    write(".cache/build/repo/model.py")
    monkeypatch.chdir(".cache/build/repo")
    assert files("model.py", exclude=["build"], force_exclude=True) == ["model.py"]


def test_a_path_through_the_shell_s_link_is_the_same_file(tmp_path, monkeypatch):
    write("real/model.py")
    Path("link").symlink_to("real")
    monkeypatch.chdir("link")
    monkeypatch.setenv("PWD", str(tmp_path / "link"))
    assert files(".", str(tmp_path / "link/model.py")) == ["model.py"]


def test_a_folder_s_settings_do_not_depend_on_what_was_looked_up_before(tmp_path):
    rng = random.Random(0)
    (tmp_path / ".git").rmdir()
    marks = ["__init__.py"] * 6 + ["a.py", "a.py", ".git", "dynlint.toml", "pyproject.toml"]
    for tree in range(40):
        finder, folder = SettingsFinder({}), tmp_path / f"tree{tree}"
        for _ in range(6):
            folder /= rng.choice(["pkg", "pkg", "pkg", "my-scripts", "node_modules"])
            for mark in rng.sample(marks, 2):
                write(folder / mark)
            warm, cold = finder.for_folder(str(folder)), settings(folder / "a.py")
            assert (warm.project, warm.layers) == (cold.project, cold.layers), folder


def test_every_key_is_documented():
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    assert [key for key in KEYS if f"| `{key}` |" not in manual] == []


@pytest.mark.parametrize(
    ("stored", "flags", "axes"),
    [
        ("", {"dynamic-axes": ["0, 2", "x:3,-1", "x:0"]}, (("", (0, 2)), ("x", (-1, 0, 3)))),
        ("dynamic-axes = [0, 2]", {}, (("", (0, 2)),)),
        ('dynamic-axes = "x:1"', {"dynamic-axes": ["0"]}, (("", (0,)),)),
        ("dynamic = false", {"dynamic-axes": ["0"]}, (("", (0,)),)),
        ('dynamic-axes = "x:1"', {"dynamic": False}, ()),
    ],
)
def test_axes_that_vary_imply_dynamic(tmp_path, stored, flags, axes):
    (tmp_path / "dynlint.toml").write_text(stored)
    options = SettingsFinder(flags).for_folder(str(tmp_path)).options
    assert (options.varying_axes, options.dynamic) == (axes, bool(axes))


@pytest.mark.parametrize("axes", ["x", "x:", ":0", "0.5", "a b:0", "1" * 9, True])
def test_axes_that_make_no_sense_are_refused(axes):
    with pytest.raises(UsageError, match="--dynamic-axes: expected axes such as"):
        SettingsFinder({"dynamic-axes": [axes]})


def test_onnx_is_a_kind_of_export(tmp_path):
    options = SettingsFinder({"mode": "onnx"}).for_folder(str(tmp_path)).options
    assert (options.mode, options.onnx) == ("export", True)
