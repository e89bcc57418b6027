import pytest

from dynlint.core.targets import RELEASES, Target, describe_releases
from dynlint.project.pins.specifiers import admitted
from dynlint.project.pins.target import detect_target
from tests.releases import NEWEST

LOCK = '[[package]]\nname = "torchvision"\nversion = "0.20.0"\n\n[[package]]\nname = "torch"\n'
LOCK += 'version = "2.5.1+cpu"\n'
CONDA = "channels:\n- pytorch\ndependencies:\n- pytorch-cuda=12.1\n- torchvision=0.21\n"
POETRY = "[tool.poetry.dependencies]\ntorch = "


def detect(root, files, below=""):
    (root / ".git").mkdir(exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return detect_target(str(root / below))


@pytest.mark.parametrize(
    ("specifier", "releases"),
    [
        ("2.10", "2.10"),
        ("==2.4.1+cu121", "2.4"),
        ("2.6.0.dev20241112", "2.6"),
        ("==2.7.*", "2.7"),
        ("~=2.5.1", "2.5"),
        (">2.4, <2.7", "2.4 to 2.6"),
        (">=2.4.1,<=2.6,!=2.5.*", "2.4, 2.6"),
        (">=1.13,<2.2", "2.0 to 2.1"),
        (">=2.12.0+cpu", f"2.12 to {NEWEST}"),
        ("2", f"2.0 to {NEWEST}"),
        ("2.99", NEWEST),
        (">=3", NEWEST),
        ("<2", ""),
    ],
)
def test_a_specifier_admits_releases(specifier, releases):
    assert describe_releases(admitted(specifier)) == releases


@pytest.mark.parametrize(
    ("name", "content", "releases"),
    [
        ("uv.lock", LOCK, "2.5"),
        ("poetry.lock", LOCK, "2.5"),
        (
            "pyproject.toml",
            '[project]\ndependencies = ["torchvision==0.1", "torch<2.3"]',
            "2.0 to 2.2",
        ),
        (
            "pyproject.toml",
            '[project.optional-dependencies]\na=["torch==2.4"]\nb=["torch==2.6"]',
            "2.4, 2.6",
        ),
        ("pyproject.toml", POETRY + '"^2.12"', f"2.12 to {NEWEST}"),
        ("pyproject.toml", POETRY + '{version = "~2.3 || 2.6.0"}', "2.3, 2.6"),
        ("requirements.txt", "torch-geometric==2.1\n# torch==2.2\nTorch [x] == 2.3  # pin", "2.3"),
        ("requirements.txt", "torch==2.4.0 \\\n    --hash=sha256:ab\n", "2.4"),
        ("requirements.txt", "torch==2.2; os_name=='nt'\ntorch==2.6; os_name!='nt'", "2.2, 2.6"),
        ("requirements.txt", "torch @ https://example.org/torch-2.8.0%2Bcpu-cp311.whl", "2.8"),
        ("requirements.txt", "pytorch=2.4.1=cpu_0", "2.4"),
        ("Requirements-GPU.TXT", "torch (>=2.5,<2.6)", "2.5"),
        ("requirements/base.txt", "torch==2.9.0", "2.9"),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n  numpy\n  torch>=2.1,<2.3  # why",
            "2.1 to 2.2",
        ),
        ("pdm.lock", LOCK, "2.5"),
        ("pylock.toml", '[[packages]]\nversion = "2.6.0"\nmarker = ""\nname = "torch"', "2.6"),
        ("pylock.cpu.toml", LOCK.replace("package]", "packages]"), "2.5"),
        ("Pipfile", '[packages]\ntorch = {version = "~=2.6.0", index = "cpu"}', "2.6"),
        ("Pipfile", '[packages]\nnumpy = "*"\n[dev-packages]\n"Torch" = "==2.7.1"', "2.7"),
        ("Pipfile.lock", '{"default": {"torch": {"version": "==2.6.0+cpu"}}}', "2.6"),
        ("pixi.toml", '[dependencies]\npytorch-cpu = {version = ">=2.5.1,<2.7"}', "2.5 to 2.6"),
        ("pixi.toml", '[feature.gpu.target.linux-64.pypi-dependencies]\ntorch = "==2.8"', "2.8"),
        ("pyproject.toml", '[tool.pixi.dependencies]\npytorch = "2.6.*"', "2.6"),
        ("pixi.lock", "- conda: https://example.org/linux-64/pytorch-2.7.1-cpu_0.conda", "2.7"),
        ("conda-lock.yml", "  url: https://example.org/pytorch-2.4.0-py3.11_0.tar.bz2", "2.4"),
        ("environment.yml", f"{CONDA}- pytorch::pytorch=2.6.0=py3.11_cuda12  # why", "2.6"),
        ("environment.yml", f"{CONDA}- pytorch 2.6.* cuda*", "2.6"),
        ("environment.yaml", f"{CONDA}- 'pytorch-gpu >=2.4, <2.6'", "2.4 to 2.5"),
        ("environment.yml", f"{CONDA}- pytorch=2.4|2.6", "2.4, 2.6"),
        ("environment.yml", f"{CONDA}- pytorch[version='2.6*']", "2.6"),
        ("environment-gpu.yml", f"{CONDA}- pip:\n  - torch==2.7.0+cu126", "2.7"),
        ("env.yml", 'dependencies: [python=3.11, "pytorch>=2.4,<2.5"]', "2.4"),
        ("constraints.txt", "torch==2.9.0", "2.9"),
    ],
)
@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_each_kind_of_file_declares_a_target(tmp_path, name, content, releases, saved):
    target = detect(tmp_path, {name: saved(content)})
    assert (describe_releases(target.releases), target.origin) == (releases, f"from {name}")


def test_requirements_frozen_by_powershell_are_read(tmp_path):
    frozen = "numpy==2.0\r\ntorch==2.6.0\r\n".encode("utf-16")
    assert detect(tmp_path, {"requirements.txt": frozen}).releases == ((2, 6),)


def test_included_requirements_and_constraints_narrow_the_target(tmp_path):
    files = {
        "requirements.txt": "torch>=2.4\n-c ci/pins.txt",
        "ci/pins.txt": "torch<2.6\n-r ../requirements.txt",
    }
    assert detect(tmp_path, files).releases == ((2, 4), (2, 5))


def test_a_workspace_s_lock_wins_over_a_member_s_range(tmp_path):
    files = {"uv.lock": LOCK, "nets/pyproject.toml": '[project]\ndependencies = ["torch>=2.1"]'}
    assert detect(tmp_path, files, "nets") == Target(((2, 5),), "from ../uv.lock")


def test_a_bare_name_declares_nothing_and_nor_does_a_file_outside_the_checkout(tmp_path):
    (tmp_path / "requirements.txt").write_text("torch==2.4")
    (tmp_path / "checkout").mkdir()
    assert detect(tmp_path / "checkout", {"requirements.txt": "torch\n"}) == Target()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("requirements.txt", "torch=>2.4", "not a version specifier"),
        ("requirements.txt", "torch==1.13.1", "older than torch.compile"),
        ("pyproject.toml", 'dependencies = ["torch', "not valid TOML"),
        ("setup.cfg", "torch", "section"),
        ("Pipfile.lock", "{", "not valid JSON"),
        ("environment.yml", "- pytorch=1.7", "older than torch.compile"),
    ],
)
def test_a_declaration_that_cannot_be_used_is_named(tmp_path, name, content, cause):
    releases, origin = detect(tmp_path, {name: content})
    assert releases == RELEASES
    assert origin.startswith(f"{name}: ") and cause in origin


@pytest.mark.parametrize(
    ("script", "releases"),
    [
        ('setup(install_requires=["numpy", "torch>=2.5.1,<2.7"])', "2.5 to 2.6"),
        (
            'BASE = ("torch==2.4",)\nALL: list = [*BASE] + more()\nsetup(install_requires=ALL)',
            "2.4",
        ),
        ('R = ["torch==2.4"]\nif new:\n    R = ["torch==2.6"]\nsetup(install_requires=R)', ""),
        ('setup(install_requires=["torch>=2" + minor])', ""),
        ('R = R + R\nsetup(install_requires=R, setup_requires=["torch==2.4"])', ""),
        ('print "torch==2.4"', ""),
    ],
)
def test_setup_py_counts_only_where_it_is_spelt_out(tmp_path, script, releases):
    target = detect(tmp_path, {"setup.py": f"raise SystemExit\n{script}\n"})
    if releases:
        assert (describe_releases(target.releases), target.origin) == (releases, "from setup.py")
    else:
        assert target == Target()


@pytest.mark.parametrize(
    ("files", "installed", "releases", "origin"),
    [
        ({}, "2.6.0+cpu", "2.6", "from the installed torch"),
        ({"requirements.txt": "torch==2.8"}, "2.6.0", "2.8", "from requirements.txt"),
        ({"requirements.txt": "torch>=2.4"}, "2.6.0", "2.6", ".txt and the installed torch"),
        ({"requirements.txt": "torch>=2.7,<2.9"}, "9.9.0", "2.7 to 2.8", "from requirements.txt"),
        (
            {"setup.cfg": "[options]\ninstall_requires=torch>2", "env.yml": "- pytorch=2.5"},
            "2.6.0",
            "2.5",
            "cfg and env.yml",
        ),
        ({}, "9.9.0a0", NEWEST, f"9.9 is newer than dynlint knows, so {NEWEST} stands in"),
        ({"uv.lock": LOCK.replace("2.5.1", "9.9")}, "2.6.0", NEWEST, f"so {NEWEST} stands in"),
    ],
)
def test_what_is_installed_decides_where_nothing_pins(tmp_path, files, installed, releases, origin):
    detect(tmp_path, {**files, f"site/torch-{installed}.dist-info/METADATA": ""})
    target = detect_target(str(tmp_path), [str(tmp_path / "site")])
    assert describe_releases(target.releases) == releases and target.origin.endswith(origin)


PINNED = '[project]\ndependencies = ["torch==2.4.0"]\n'
OVERRIDE = 'override-dependencies = ["numpy<2", "torch==2.9.0"]\n'


@pytest.mark.parametrize(
    ("files", "releases"),
    [
        ({"app/pyproject.toml": f"{PINNED}[tool.uv]\n{OVERRIDE}"}, "2.9"),
        ({"app/uv.toml": OVERRIDE}, "2.9"),
        ({"app/uv.toml": OVERRIDE, "app/uv.lock": LOCK}, "2.5"),
        ({"app/uv.toml": 'override-dependencies = ["torchvision==0.20"]'}, "2.4"),
        (
            {"app/uv.toml": "override-dependencies = [\"torch; sys_platform == 'never'\"]"},
            f"2.0 to {NEWEST}",
        ),
        ({"pyproject.toml": f"[tool.uv]\n{OVERRIDE}[tool.uv.workspace]\n"}, "2.9"),
        ({"pyproject.toml": f"[tool.uv]\n{OVERRIDE}"}, "2.4"),
        ({"pyproject.toml": "[tool.uv.workspace]\n", "app/uv.toml": OVERRIDE}, "2.4"),
        ({"app/pyproject.toml": f'{PINNED}[tool.pdm.resolution.overrides]\ntorch = "2.8"'}, "2.8"),
        (
            {
                "app/pyproject.toml": PINNED.replace("==", ">="),
                "app/uv.toml": 'constraint-dependencies = ["torch<2.7"]',
            },
            "2.4 to 2.6",
        ),
    ],
)
def test_overrides_replace_the_dependencies_and_constraints_narrow_them(tmp_path, files, releases):
    target = detect(tmp_path, {"app/pyproject.toml": PINNED, **files}, "app")
    assert describe_releases(target.releases) == releases
