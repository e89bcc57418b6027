"""What torchrun, `accelerate launch` and deepspeed do before they start Python.

The process that is described is that of the first rank. A variable whose value is None depends on
the machine, such as on how many GPUs it has.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.launch.context import Context

Variables = dict[str, str | None]
_ACCELERATE_SWITCHES = """
q quiet cpu multi_gpu tpu ipex enable_cpu_affinity dynamo_use_fullgraph dynamo_use_dynamic
dynamo_use_regional_compilation use_deepspeed use_fsdp use_parallelism_config use_megatron_lm
same_network m module no_python tpu_cluster no_tpu_cluster tpu_use_sudo downcast_bf16 debug
fp8_use_autocast_during_eval
"""
_DEEPSPEED_SWITCHES = """
module no_python no_local_rank no_ssh no_ssh_check force_multi save_pid elastic_training q quiet
bind_cores_to_rank
"""
_TORCH_SWITCHES = "standalone m module no_python run_path virtual_local_rank use_env"


class Launch(NamedTuple):
    words: list[str]
    """The command that the launcher runs."""
    variables: Variables


def leading_options(words: Sequence[str], switches: str) -> tuple[dict[str, str], list[str]]:
    """The options before the first other word, with `_` for `-` in their names, and what follows.
    An option that isn't one of the switches takes one value."""
    options: dict[str, str] = {}
    rest = list(words)
    while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
        name, equals, value = word.lstrip("-").partition("=")
        if (name := name.replace("-", "_")) in ("h", "help"):
            raise UsageError(f"with {word}, no program is started")
        if name in switches.split():
            value = "True"
        elif not equals:
            if not rest or rest[0].startswith("--"):
                raise UsageError(f"{word} is no known switch of the launcher, and has no value")
            value = rest.pop(0)
        options[name] = value
    return options, rest


def _torchrun(words: Sequence[str], context: Context, passes_rank: bool = False) -> Launch:
    options, rest = leading_options(words, _TORCH_SWITCHES)

    def option(name: str, default: str) -> str:
        given = (value for key, value in options.items() if len(key) > 2 and name.startswith(key))
        return next(given, str(context.variables.get(f"PET_{name.upper()}", default)))

    least, _, most = option("nnodes", "1").partition(":")
    local = _count(option("nproc_per_node", "1"))
    variables = _ranks(local, _count(least) if most in ("", least) else None)
    variables |= {"GROUP_RANK": "0", "ROLE_RANK": "0", "TORCHELASTIC_RESTART_COUNT": "0"}
    variables["TORCHELASTIC_RUN_ID"] = (
        None if "standalone" in options else option("rdzv_id", "none")
    )
    rank = ["--local-rank=0"] * (passes_rank and "use_env" not in options)
    return Launch(_started(options, rest, rank), variables)


def _deepspeed(words: Sequence[str], context: Context) -> Launch:
    options, rest = leading_options(words, _DEEPSPEED_SWITCHES)
    local = _count(options.get("num_gpus") or options.get("num_accelerators"))
    has_hosts = "hostfile" in options or "H" in options
    variables = _ranks(local, _count(options.get("num_nodes", None if has_hosts else "1")))
    rank = ["--local_rank=0"] * ("no_local_rank" not in options)
    return Launch(_started(options, rest, rank), variables)


def _accelerate(words: Sequence[str], context: Context) -> Launch:
    given, rest = leading_options(words, _ACCELERATE_SWITCHES)
    options = _accelerate_file(given["config_file"], context) if "config_file" in given else {}
    options |= given
    kind = options.get("distributed_type", "NO")
    plugins = [e for e in ("fsdp", "deepspeed") if f"use_{e}" in given or kind == e.upper()]
    total, nodes = _count(options.get("num_processes")), _count(options.get("num_machines", "1"))
    variables: Variables = {}
    if plugins or "multi_gpu" in given or kind not in ("NO", "MULTI_CPU"):
        variables = _ranks(total // nodes if total and nodes else None, nodes)
    elif total != 1 and not {"cpu", "config_file"} & given.keys():
        variables = dict.fromkeys(_ranks(None, None))
    variables |= {f"ACCELERATE_USE_{each.upper()}": "true" for each in plugins}
    variables["ACCELERATE_MIXED_PRECISION"] = options.get("mixed_precision", "no").lower()
    variables["ACCELERATE_DYNAMO_BACKEND"] = options.get("dynamo_backend", "no").upper()
    variables["ACCELERATE_DYNAMO_MODE"] = options.get("dynamo_mode", "default")
    for name in ("dynamo_use_fullgraph", "dynamo_use_regional_compilation"):
        variables[f"ACCELERATE_{name.upper()}"] = options.get(name, "False")
    if "dynamo_use_dynamic" in options:
        variables["ACCELERATE_DYNAMO_USE_DYNAMIC"] = options["dynamo_use_dynamic"]
    return Launch(_started(given, rest, []), variables)


def _accelerate_file(path: str, context: Context) -> dict[str, str]:
    settings = context.load(path, "json" if path.endswith(".json") else "yaml")
    if not isinstance(settings, dict):
        raise UsageError(f"{path} holds no settings of Accelerate")
    dynamo = settings.get("dynamo_config")
    for key, value in dynamo.items() if isinstance(dynamo, dict) else ():
        settings[f"dynamo_{str(key).removeprefix('dynamo_')}"] = value
    return {key: str(value) for key, value in settings.items() if value is not None}


def _started(options: dict[str, str], rest: list[str], first_arguments: list[str]) -> list[str]:
    if not rest:
        raise UsageError("the launcher is given no program")
    python = [] if "no_python" in options else ["python"]
    python += ["-m"] * ("m" in options or "module" in options)
    return [*python, rest[0], *first_arguments, *rest[1:]]


def _count(text: str | None) -> int | None:
    if text is None or text in ("auto", "gpu", "cpu", "xpu", "-1"):
        return None
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise UsageError(f"{text!r} is no number of processes or machines")
    return int(text)


def _ranks(local: int | None, nodes: int | None) -> Variables:
    return {
        "RANK": "0",
        "LOCAL_RANK": "0",
        "WORLD_SIZE": str(local * nodes) if local and nodes else None,
        "LOCAL_WORLD_SIZE": str(local) if local else None,
        "MASTER_ADDR": None,
        "MASTER_PORT": None,
    }


LAUNCHERS: dict[str, Callable[[Sequence[str], Context], Launch]] = {
    "torchrun": _torchrun,
    "accelerate-launch": _accelerate,
    "deepspeed": _deepspeed,
    "torch.distributed.run": _torchrun,
    "torch.distributed.launch": lambda words, context: _torchrun(words, context, passes_rank=True),
    "accelerate.commands.launch": _accelerate,
}
"""By the name of the program, or of the module for `python -m`."""
