"""A flag that only steers caches, logs or recomputation keeps a training step `ready`."""

import pytest

import dynlint
from dynlint.torchdb.tables import names

SETTINGS = {
    "activation_memory_budget": ("_functorch", 0.5),
    "aggressive_recomputation": ("_functorch", True),
    "enable_autograd_cache": ("_functorch", False),
    "enable_remote_autograd_cache": ("_functorch", False),
    "cache_key_tag": ("compiler", "run"),
    "force_disable_caches": ("compiler", True),
    "job_id": ("compiler", "run"),
    "debug_dir_root": ("_dynamo", "debug"),
    "record_runtime_overhead": ("_dynamo", False),
    "run_gc_after_compile": ("_dynamo", False),
}
PROGRAM = """\
import torch
import torch._functorch.config

torch.{owner}.config.{flag} = {value!r}
model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.GELU(), torch.nn.Linear(8, 1))
step = torch.compile(lambda x: model(x).sum(), fullgraph=True, backend="aot_eager_decomp_partition")
step(torch.ones(2, 4)).backward()
"""


def site_of(folder, flag, owner, value):
    (folder / "pyproject.toml").touch()
    (folder / "train.py").write_text(PROGRAM.format(flag=flag, owner=owner, value=value))
    [site] = dynlint.readiness(folder, target_torch="2.13", isolated=True)
    return site


@pytest.mark.parametrize("flag", sorted(names("idle-flags")))
def test_it_is_ready(flag, tmp_path):
    assert site_of(tmp_path, flag, *SETTINGS[flag]).verdict == "ready"


def test_another_flag_is_a_gap(tmp_path):
    site = site_of(tmp_path, "functionalize_rng_ops", "_functorch", True)
    assert site.verdict == "unknown"
    assert "the flag `functionalize_rng_ops`" in site.gaps[0].reason


@pytest.mark.torch
@pytest.mark.parametrize("flag", sorted(names("idle-flags")))
def test_real_torch_makes_one_graph(flag, tmp_path, monkeypatch):
    torch = pytest.importorskip("torch", minversion="2.13")
    owner, value = SETTINGS[flag]
    monkeypatch.chdir(tmp_path)
    torch.compiler.reset()
    stats = torch._dynamo.utils.counters["stats"]
    before = stats["unique_graphs"]
    with getattr(torch, owner).config.patch({flag: value}):  # undoes what the program sets
        exec(PROGRAM.format(flag=flag, owner=owner, value=value), {"__name__": __name__})
    assert stats["unique_graphs"] == before + 1
