"""Applies the rewrites to copies of real packages, and judges the result.

    python -m benchmarks.fixed_models [NAME ...]   graph breaks and outputs, before and after
    python -m benchmarks.fixed_models --packages FOLDER ...   all compiles, and is settled

The first form needs torch, and what transformers, kornia and monai import.
"""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from evaluation import sources

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = {
    "transformers": "transformers==4.57.6",
    "kornia": "kornia==0.9.2",
    "monai": "monai==1.6.2",
}
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}

Built = tuple[Any, dict[str, Any]]


class Subject(NamedTuple):
    package: str
    fixed_path: str
    """What is given to `dynlint --fix`, below the package."""
    build: Callable[[Any, Any], Built]
    """Takes torch and the package; gives a model with random weights, and its arguments."""


def llava(torch: Any, hf: Any) -> Built:
    config = hf.LlavaConfig(
        hf.CLIPVisionConfig(**SIZES, image_size=8, patch_size=4),
        hf.LlamaConfig(**SIZES, vocab_size=32, use_cache=False),
        image_token_index=1,
    )
    ids = torch.tensor([[5, 1, 1, 1, 1, 7, 9]])
    return hf.LlavaModel(config).eval(), {"input_ids": ids, "pixel_values": torch.rand(1, 3, 8, 8)}


def detr(torch: Any, hf: Any) -> Built:
    config = hf.DetrConfig(
        use_timm_backbone=False,
        use_pretrained_backbone=False,
        backbone=None,
        backbone_config=hf.ResNetConfig(embedding_size=8, hidden_sizes=[8], depths=[1]),
        d_model=32,
        encoder_layers=2,
        decoder_layers=1,
        dropout=0.0,
    )
    return hf.DetrModel(config).train(), {"pixel_values": torch.rand(2, 3, 32, 32)}


def big_bird(torch: Any, hf: Any) -> Built:
    model = hf.BigBirdModel(hf.BigBirdConfig(**SIZES, vocab_size=80))
    return model.eval(), {"input_ids": torch.randint(80, (2, 12))}


def flaubert(torch: Any, hf: Any) -> Built:
    model = hf.FlaubertModel(hf.FlaubertConfig(vocab_size=32, emb_dim=32, n_layers=2, n_heads=2))
    return model.eval(), {"input_ids": torch.randint(3, 32, (2, 12))}


def prompt_encoder(torch: Any, kornia: Any) -> Built:
    sam = importlib.import_module("kornia.models.sam.architecture.prompt_encoder")
    points = (torch.rand(2, 5, 2) * 16, torch.randint(-1, 2, (2, 5)))
    model = sam.PromptEncoder(16, (4, 4), (16, 16), 4)
    return model, {"points": points, "boxes": None, "masks": None}


def dice(torch: Any, monai: Any) -> Built:
    loss = monai.losses.DiceLoss(softmax=True, weight=[1.0, 2.0, 3.0])
    scores = torch.randn(2, 3, 8, 8, requires_grad=True)
    return loss, {"input": scores, "target": torch.rand(2, 3, 8, 8).round()}


SUBJECTS = {
    "LlavaModel": Subject("transformers", "models/llava/modeling_llava.py", llava),
    "DetrModel": Subject("transformers", "models/detr/modeling_detr.py", detr),
    "BigBirdModel": Subject("transformers", "models/big_bird/modeling_big_bird.py", big_bird),
    "FlaubertModel": Subject("transformers", "models/flaubert/modeling_flaubert.py", flaubert),
    "PromptEncoder": Subject("kornia", "models/sam", prompt_encoder),
    "DiceLoss": Subject("monai", "losses", dice),
}


def fix(*paths: Path) -> None:
    flags = ["--fix", "--unsafe-fixes", "--no-cache", "--target-torch", "2.13"]
    command = [sys.executable, "-m", "dynlint", *map(str, paths), *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"dynlint exited {done.returncode}: {done.stderr[-500:]}")


def observe(name: str, output: str) -> None:
    """Runs one model from whichever copy of its package is on the path."""
    import torch
    from torch.utils._pytree import tree_leaves

    from tests.conformance.record import recording

    subject = SUBJECTS[name]
    package = importlib.import_module(subject.package)
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)

    def results(wrap: Callable[[Any], Any]) -> list[Any]:
        torch.manual_seed(0)
        model, arguments = subject.build(torch, package)
        outputs = [each for each in tree_leaves(wrap(model)(**arguments)) if torch.is_tensor(each)]
        given = [*model.parameters(), *filter(torch.is_tensor, arguments.values())]
        loss = sum(each.float().sin().sum() for each in outputs)
        leaves = [each for each in given if each.requires_grad]
        gradients = torch.autograd.grad(loss, leaves, materialize_grads=True)
        return [each.detach() for each in (*outputs, *gradients)]

    eager = results(lambda model: model)
    with recording() as seen:
        compiled = results(lambda model: torch.compile(model, backend="eager"))
    places = {each.stack[-1:] for each in seen.breaks}
    torch.save({"eager": eager, "compiled": compiled, "breaks": len(places)}, output)


def compare_models(names: list[str], scratch: Path) -> bool:
    import torch

    print("| Model | Breaks before | After | Largest change, eager | Compiled |")
    print("|---|---|---|---|---|")
    agree = True
    for name in names:
        package, fixed_path, _ = SUBJECTS[name]
        original = sources.package(REQUIREMENTS[package])
        copy = scratch / original.name
        if not copy.exists():
            shutil.copytree(original, copy)
        fix(copy / package / fixed_path)
        runs = []
        for home in (original, copy):
            path = os.pathsep.join([str(home), str(ROOT), os.environ.get("PYTHONPATH", str(ROOT))])
            command = [sys.executable, "-B", __file__, "--observe", name, str(scratch / "run.pt")]
            subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, check=True)
            runs.append(torch.load(scratch / "run.pt"))
        before, after = runs
        pairs = [
            list(zip(before[mode], after[mode], strict=True)) for mode in ("eager", "compiled")
        ]
        agree &= all(torch.allclose(old, new, atol=1e-6) for each in pairs for old, new in each)
        gaps = [torch.stack([(old - new).abs().max() for old, new in each]).max() for each in pairs]
        cells = [
            f"{package} `{name}`",
            before["breaks"],
            after["breaks"],
            *(f"{g:g}" for g in gaps),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    return agree


def check_packages(folders: list[Path], scratch: Path) -> bool:
    def contents(folder: Path) -> dict[Path, bytes]:
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py")}

    print("| Package | Files changed | Changed by a second run |\n|---|---|---|")
    settled = True
    for folder in folders:
        copy = Path(shutil.copytree(folder, scratch / folder.name))
        before = contents(copy)
        fix(copy)
        after = contents(copy)
        changed = [path for path in after if after[path] != before[path]]
        for path in changed:
            compile(after[path], path, "exec")
        fix(copy)
        again = [path for path, data in contents(copy).items() if data != after[path]]
        settled &= not again
        print(f"| {folder.name} | {len(changed)} | {len(again)} |", flush=True)
    return settled


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=", ".join(SUBJECTS))
    parser.add_argument("--packages", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--observe", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - SUBJECTS.keys():
        parser.error(f"no such model: {', '.join(sorted(unknown))}")
    if options.observe:
        observe(*options.observe)
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        if options.packages:
            return int(not check_packages(options.packages, Path(scratch)))
        return int(not compare_models(options.names or [*SUBJECTS], Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())
