"""Shows how the findings on real packages differ between a commit and the working tree.

    python scripts/compare_findings.py [--base COMMIT] [REQUIREMENT ...]

Run it for every change of inference, and read each line. The packages are unpacked, never
imported. It exits 1 if anything differs.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SOURCES = Path(os.environ.get("DYNLINT_SOURCES", Path.home() / ".cache" / "dynlint-sources"))
PACKAGES = (
    "demucs==4.1.0 encodec==0.1.1 kornia==0.9.2 monai==1.6.2 pytorch-tabnet==4.1.0"
    " segmentation-models-pytorch==0.6.0 speechbrain==1.1.2 timm==1.0.32 torch-geometric==2.8.1"
    " transformers==4.57.6 vector-quantize-pytorch==1.34.1 x-transformers==2.35.4"
)
Key = tuple[str, int, int, str, str, str]


def install(requirement: str, folder: Path) -> Path:
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.{os.getpid()}")
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--target", partial, requirement], check=True, capture_output=True)
        partial.rename(folder)
    return folder


def checked_out(commit: str) -> Path:
    """That commit's dynlint, in a folder to put first on the path."""
    git = ["git", "-C", str(PROJECT)]
    name = subprocess.check_output([*git, "rev-parse", commit], text=True).strip()
    with tempfile.TemporaryDirectory() as tree:
        archive = subprocess.check_output([*git, "archive", name])
        subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        return install(tree, SOURCES / f"dynlint-{name}")


def lint(package: Path, program: Path | None) -> list[dict[str, object]]:
    """A commit's findings never change, so they are kept beside it."""
    kept = program / f"{package.name}.json" if program else None
    if kept is None or not kept.exists():
        flags = ["--output-format", "json", "--target-torch", "2.13", "--no-cache", "--exit-zero"]
        environment = os.environ | {"PYTHONPATH": str(program or "")}
        command = [sys.executable, "-m", "dynlint", "--quiet", *flags]
        done = subprocess.run(command, cwd=package, env=environment, stdout=subprocess.PIPE)
        if done.returncode:
            sys.exit(f"dynlint exited {done.returncode} on {package.name}")
        if kept is None:
            return list(json.loads(done.stdout))
        kept.write_bytes(done.stdout)
    return list(json.loads(kept.read_bytes()))


def keys(package: Path, program: Path | None) -> set[Key]:
    return {
        (f["filename"], *f["location"].values(), f["name"], f["effect"], f["severity"])  # type: ignore
        for f in lint(package, program)
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("packages", nargs="*", default=PACKAGES.split(), metavar="REQUIREMENT")
    parser.add_argument("--base", default="HEAD", metavar="COMMIT")
    options = parser.parse_args()
    SOURCES.mkdir(parents=True, exist_ok=True)
    base, differs = checked_out(options.base), False
    for requirement in options.packages:
        package = install(requirement, SOURCES / requirement.replace("==", "-"))
        old, new = keys(package, base), keys(package, None)
        print(f"{requirement}: {len(old & new)} same, {len(old - new)} gone, {len(new - old)} new")
        for key in sorted(old ^ new):
            path, row, _, name, effect, severity = key
            line = Path(path).read_text(encoding="utf-8").split("\n")[row - 1].strip()
            place = f"{os.path.relpath(path, package)}:{row}"
            print(f"  {'+' if key in new else '-'} {place} {name} {effect} {severity}: {line:.90}")
            differs = True
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
