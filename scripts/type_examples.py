"""Runs strict mypy on the plugins that docs/writing-rules.md shows."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    page = (ROOT / "docs/writing-rules.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    plugins = [each for each in blocks if "dynlint.api" in each]
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"example_{number}.py") for number in range(len(plugins))]
        for path, text in zip(paths, plugins, strict=True):
            path.write_text(text, encoding="utf-8")
        return subprocess.run([sys.executable, "-m", "mypy", *paths], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
