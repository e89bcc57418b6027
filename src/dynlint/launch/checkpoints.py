"""Finds a checkpoint's config on disk, as `from_pretrained` would. Nothing is ever fetched."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace

from dynlint.launch.context import Context
from dynlint.launch.data import format_of
from dynlint.launch.outcomes import NotUnderstood
from dynlint.source import disk

_NAME = r"\w[\w.-]*"


def load_config(
    checkpoint: str,
    context: Context,
    machine: Mapping[str, str],
    *,
    file: str = "config.json",
    subfolder: str = "",
    revision: str = "main",
    cache_dir: str | None = None,
) -> object:
    """`checkpoint` is a folder or a name on the Hub. `machine` is dynlint's own environment, which
    tells where the cache is unless the command does. If the file isn't on disk, the message of
    `NotUnderstood` says how to get it."""
    inner = "/".join(filter(None, (subfolder, file)))
    local = context.absolute(checkpoint)
    if disk.is_file(local):
        return context.load(local, format_of(file))
    if disk.is_folder(local) or not re.fullmatch(f"{_NAME}(/{_NAME})?", checkpoint):
        return context.load(os.path.join(local, inner), format_of(file))
    cache = context.absolute(cache_dir or _hub_cache({**machine, **context.variables}))
    model = os.path.join(cache, "--".join(["models", *checkpoint.split("/")]))
    cached = replace(context, also_readable=(model,))
    ref = os.path.join(model, "refs", revision)
    commit = cached.text(ref).strip() if disk.is_file(ref) else revision
    path = os.path.join(model, "snapshots", commit, inner)
    if disk.is_file(path):
        return cached.load(path, format_of(file))
    pinned = "" if revision == "main" else f" --revision {revision}"
    raise NotUnderstood(
        f"{checkpoint}/{inner} is neither on disk nor in the Hugging Face cache; "
        f"`hf download {checkpoint} {inner}{pinned}` would settle it"
    )


def _hub_cache(variables: Mapping[str, object]) -> str:
    home = str(variables.get("HOME") or variables.get("USERPROFILE") or os.path.expanduser("~"))
    for name, below in (
        ("HF_HUB_CACHE", ""),
        ("HUGGINGFACE_HUB_CACHE", ""),
        ("HF_HOME", "hub"),
        ("XDG_CACHE_HOME", "huggingface/hub"),
    ):
        if value := variables.get(name):
            if not isinstance(value, str):
                raise NotUnderstood(f"{name} says where the Hugging Face cache is, and isn't known")
            return os.path.join(home + value[1:] if value.startswith("~/") else value, below)
    return os.path.join(home, ".cache", "huggingface", "hub")
