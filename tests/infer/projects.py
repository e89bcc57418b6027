"""Small projects for tests whose source or settings vary."""

import textwrap
from pathlib import Path

from tests.infer.markdown import FORWARD, PRELUDE


def write(folder: Path, source: str, name: str = "model.py") -> Path:
    """`source` may use `torch`, `nn` and `F`."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").touch()
    path.write_text(PRELUDE + textwrap.dedent(source), encoding="utf-8")
    return path


def model(body: str) -> str:
    """A `Model` whose `forward(self, x)` runs `body` and returns `x`."""
    return FORWARD.format(textwrap.indent(f"{textwrap.dedent(body).strip()}\n", " " * 8))
