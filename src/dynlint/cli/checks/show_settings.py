"""Carries out --show-settings."""

from __future__ import annotations

import json
import os

from dynlint.core.targets import describe_releases
from dynlint.filter.selection import Selection
from dynlint.report.text import printable
from dynlint.workspace.batch import Batch


def describe(batch: Batch) -> str:
    """The settings in force for the first path, with defaults filled in."""
    settings = batch.settings
    options, target = settings.options, settings.target
    selection = Selection(settings.layers)
    missing = "" if os.path.exists(settings.baseline) else " (not written yet)"
    values = {
        "settings file": settings.layers[0].path or "none",
        "project": settings.project.root,
        "files": len(batch.inputs.files),
        "rules": [rule.code for rule in batch.rules() if selection.enables(rule.code, rule.name)],
        "per-file-ignores": settings.get("per-file-ignores", {}),
        "exclude": settings.gather("exclude"),
        "force-exclude": settings.get("force-exclude", False),
        "follow-calls": settings.get("follow-calls", False),
        "target-torch": f"{describe_releases(target.releases)} ({target.origin})",
        "mode": settings.get("mode", "what each call site says, else compile"),
        "dynamic": options.dynamic,
        "dynamic-axes": [
            f"{name}:{','.join(map(str, axes))}".lstrip(":") for name, axes in options.varying_axes
        ],
        "dynamo-flags": options.dynamo_flags,
        "roots": options.roots,
        "entry-points": options.entry_points,
        **{f"hints.{k.replace('_', '-')}": names for k, names in options.hints._asdict().items()},
        "python": settings.environment.name if settings.environment else "none",
        "search-paths": settings.project.search_paths,
        "plugins": options.plugins,
        "baseline": settings.baseline + missing,
        "fail-on": settings.get("fail-on", "error"),
        "output-format": settings.get("output-format", "full"),
        "show-all": settings.get("show-all", False),
        "cache-dir": settings.cache_dir,
    }
    return "".join(f"{key} = {printable(_spell(value))}\n" for key, value in values.items())


def _spell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
