import json
from pathlib import Path

import dynlint

ROOT = Path(__file__).parent.parent


def test_the_extension_has_the_version_of_the_package():
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
    assert manifest["version"] == dynlint.__version__
