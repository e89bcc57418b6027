import json
from pathlib import Path

import tomli

import dynlint

ROOT = Path(__file__).parent.parent


def test_every_package_is_installed():
    # An editable install hides a package that is missing from the list.
    declared = tomli.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    source = ROOT / "src"
    found = {".".join(each.parent.relative_to(source).parts) for each in source.rglob("*.py")}
    assert set(declared) == found | {"dynlint.rules"}


def test_the_extension_has_the_version_of_the_package():
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
    assert manifest["version"] == dynlint.__version__
