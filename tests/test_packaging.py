from pathlib import Path

import tomli

ROOT = Path(__file__).parent.parent


def test_every_package_is_installed():
    # An editable install hides a package that is missing from the list.
    declared = tomli.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    source = ROOT / "src"
    found = {".".join(each.parent.relative_to(source).parts) for each in source.rglob("*.py")}
    assert set(declared) == found | {"dynlint.rules"}
