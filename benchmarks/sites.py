"""The verdict on a script that compiles a model of an installed library."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BERT, SETTLE_SECONDS, Bench, Ratio, edited, print_costs, source_of

SCRIPTS = {
    "transformers": """\
import torch
from transformers import LlamaConfig, LlamaForCausalLM


def main():
    config = LlamaConfig(hidden_size=64, num_hidden_layers=2, num_attention_heads=2)
    model = torch.compile(LlamaForCausalLM(config).eval(), fullgraph=True)
    model(torch.randint(0, 64, (1, 8)))


main()
""",
    "timm": """\
import timm
import torch


def main():
    model = torch.compile(timm.create_model("vit_tiny_patch16_224"), fullgraph=True)
    model(torch.randn(2, 3, 224, 224))


main()
""",
}


def sites(bench: Bench) -> Iterator[Ratio]:
    for library, script in SCRIPTS.items():
        flags = ["--readiness", "--search-path", str(source_of(library).parent), "train.py"]
        with tempfile.TemporaryDirectory() as scratch:
            project, turns = bench._replace(root=Path(scratch)), []
            path = project.root / "train.py"
            path.write_text(script)
            time.sleep(SETTLE_SECONDS)
            project.dynlint(*flags)
            for count in range(bench.repeats):
                cold, warm = project.cold(*flags), project.dynlint(*flags)
                path.write_text(edited(script, "main", f"edit = {count}"))
                turns.append((bench.pyflakes(BERT), cold, warm, project.dynlint(*flags)))
        peer, cold, warm, changed = map(min, zip(*turns, strict=True))
        costs = {"cold": cold, "warm": warm, "warm, script edited": changed}
        print_costs(f"A script that compiles a model of {library}", {"pyflakes": peer, **costs})
        for state, cost in costs.items():
            yield Ratio(f"A {library} site, {state}", cost.wall, cost.wall / peer.wall)
