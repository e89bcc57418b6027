"""Runs a package's scripts under the installed torch, and writes what happened to recorded.json.

    python -m evaluation.record.sites evaluation/sites/timm timm==1.0.32

Each script builds one model of the package, and calls it once through `torch.compile` with
`fullgraph=True`. The requirements are the packages whose code is traced, torch and numpy aside.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import runpy
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from tests.conformance.observe import quiet
from tests.conformance.record import describe, recording


@quiet()
def outcome_of(script: Path) -> dict[str, Any]:
    real = torch.compile
    with mock.patch.object(torch, "compile", lambda model, **options: model):
        runpy.run_path(str(script), run_name="__main__")  # failing uncompiled proves nothing

    def compile_(model: Any, **options: Any) -> Any:
        return real(model, **{**options, "backend": "eager", "fullgraph": True})

    torch.manual_seed(0)
    with recording(), mock.patch.object(torch, "compile", compile_):
        try:
            runpy.run_path(str(script), run_name="__main__")
        except Exception as error:
            return {"passed": False, **_place_of(error, script), "reason": describe(error)}
    return {"passed": True}


def _place_of(error: BaseException | None, script: Path) -> dict[str, Any]:
    """The deepest frame that dynlint could read. The first cause has the deepest stack."""
    stack = []
    while error is not None:
        real = [(each.filename, each.lineno) for each in getattr(error, "real_stack", None) or ()]
        stack = getattr(error, "recorded_stack", None) or real or stack
        error = error.__context__
    for file, row in reversed(stack):
        name = script.name if file == str(script) else file.partition("-packages/")[2]
        if name and not name.startswith(("torch/", "numpy/")):
            return {"file": name, "row": row}
    return {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("requirements", nargs="+")
    options = parser.parse_args()
    sites = {}
    for script in sorted(options.folder.resolve().glob("*.py")):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            sites[script.name] = child.submit(outcome_of, script).result()
        print(script.name, sites[script.name], flush=True)
    record = {"requires": sorted(options.requirements), "sites": sites}
    (options.folder / "recorded.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main()
